"""What no shake removes."""

from enum import StrEnum

from dsh_ebb.domain.conversation.calls import ASK_USER, EXIT_PLAN_MODE, TODO_WRITE, uses_of
from dsh_ebb.domain.conversation.nodes import Node, Origin, ToolUse
from dsh_ebb.domain.conversation.stand_ins import holder_of
from dsh_ebb.domain.conversation.surface import Surface
from dsh_ebb.domain.shake.plans import Policy


class Protection(StrEnum):
    PIN = "pin"
    RESTORED = "restored"
    TAIL = "tail"
    TOOL = "protected-tool"
    QUESTION = "question"
    PLAN = "plan"
    TODO = "to-do"


Protections = dict[Node, Protection]
_IN_FORCE = {TODO_WRITE: Protection.TODO, EXIT_PLAN_MODE: Protection.PLAN}


def protections(surface: Surface, policy: Policy) -> Protections:
    """A protected result never protects the other results of its step."""
    pinned = (holder_of(message) for pin in surface.pins.values() for message in pin.messages)
    reasons: Protections = dict.fromkeys(pinned, Protection.PIN)
    if policy.spares_restored:
        reasons = dict.fromkeys(surface.index(_is_restored), Protection.RESTORED) | reasons
    room = policy.protected_tokens
    for node in reversed(surface):
        if room <= 0:
            break
        room -= node.tokens
        if node.origin is not Origin.NOTICE:
            reasons.setdefault(node, Protection.TAIL)

    def protect_with_call(result: Node, reason: Protection) -> None:
        reasons.setdefault(result, reason)
        reasons.setdefault(result.caller or result, reason)

    for result in surface.index(_uses_among, frozenset({ASK_USER})):
        protect_with_call(result, Protection.QUESTION)
    for tool, reason in _IN_FORCE.items():
        results = surface.index(_uses_among, frozenset({tool}))
        for result in sorted(results, key=lambda node: node.place, reverse=True):
            took_effect = any(use.held for use in results[result])
            # A failed write leaves the list before it in force, and the model needs to see both.
            if took_effect or reason is Protection.TODO:
                protect_with_call(result, reason)
            if took_effect:
                break
    for result in surface.index(_uses_among, frozenset(map(str.casefold, policy.protected_tools))):
        reasons.setdefault(result, Protection.TOOL)
    return reasons


def _is_restored(node: Node) -> bool:
    return node.is_restored


def _uses_among(node: Node, tools: frozenset[str]) -> list[ToolUse] | None:
    if not node.call or not (node.call.nested or node.call.tool.casefold() in tools):
        return None
    return [use for use in uses_of(node) if use.tool.casefold() in tools]
