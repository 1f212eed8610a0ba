"""What no shake removes."""

from enum import StrEnum

from dsh_ebb.domain.calls import uses_of
from dsh_ebb.domain.log.nodes import Node
from dsh_ebb.domain.log.surface import Surface
from dsh_ebb.domain.shake.orders import Policy
from dsh_ebb.domain.tools import ASK_USER, EXIT_PLAN_MODE, TODO_WRITE


class Protection(StrEnum):
    TAIL = "tail"
    TOOL = "protected-tool"
    QUESTION = "question"
    PLAN = "plan"
    TODO = "to-do"


class Protections:
    """A protected result protects the message that called for it, but not the other results of that step."""

    def __init__(self, surface: Surface, policy: Policy) -> None:
        self._reasons: dict[Node, Protection] = {}
        room, tools = policy.protected_tokens, {tool.casefold() for tool in policy.protected_tools}
        has_plan = has_todo = False
        for node in reversed(surface):
            if room > 0:
                self._reasons[node] = Protection.TAIL
                room -= node.tokens
            for use in reversed(uses_of(node)):
                if use.tool == ASK_USER:
                    self._protect(node, Protection.QUESTION)
                elif use.tool == TODO_WRITE and not has_todo:
                    self._protect(node, Protection.TODO)
                    has_todo = bool(use.held)  # A failed write leaves the list before it in force.
                elif use.tool == EXIT_PLAN_MODE and use.held and not has_plan:
                    self._protect(node, Protection.PLAN)
                    has_plan = True
                elif use.tool.casefold() in tools:
                    self._reasons.setdefault(node, Protection.TOOL)

    def of(self, node: Node) -> Protection | None:
        return None if node.is_notice else self._reasons.get(node)

    def _protect(self, result: Node, reason: Protection) -> None:
        self._reasons.setdefault(result, reason)
        self._reasons.setdefault(result.caller or result, reason)
