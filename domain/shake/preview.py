"""What a plan would free, what it leaves and why, and what it costs in prefix cache."""

import heapq
import math
from collections import defaultdict
from enum import StrEnum
from itertools import dropwhile

from dsh_ebb.domain.calls import describe_call, describe_outcomes
from dsh_ebb.domain.composition import Content, beside_messages, composition
from dsh_ebb.domain.log.events import Role
from dsh_ebb.domain.log.nodes import Node, total_tokens
from dsh_ebb.domain.log.surface import Surface, onward
from dsh_ebb.domain.model import Frozen
from dsh_ebb.domain.shake import plain
from dsh_ebb.domain.shake.orders import Mode, Policy
from dsh_ebb.domain.shake.planning import Plan
from dsh_ebb.domain.shake.protections import Protection, Protections
from dsh_ebb.domain.state import SessionState
from dsh_ebb.domain.text import one_line
from dsh_ebb.domain.tools import SHAKE_READ

_LARGEST = 5


class Exempt(StrEnum):
    """Why a message that no protection covers stays all the same."""

    USER = "user"
    ERROR = "error"
    READ_BACK = "read-back"
    ATTACHMENT = "attachment"


class KindChange(Frozen):
    kind: Content
    before: int
    after: int


class Item(Frozen):
    turn: int
    kind: Content
    what: str
    tokens: int


class Kept(Frozen):
    reason: Protection | Exempt
    messages: int
    tokens: int


class HeldBack(Frozen):
    """The largest item that a shake would remove if it were not protected."""

    item: Item
    reason: Protection | Exempt
    newer_tokens: int
    """How much history follows it."""


class Preview(Frozen):
    """Its totals are those of DSH's meter."""

    mode: Mode
    tokens_before: int
    tokens_after: int
    tokens_freed: int
    messages: int
    kinds: list[KindChange]
    largest: list[Item]
    protected: list[Kept]
    held_back: HeldBack | None
    policy: Policy
    cache_rebuilt_tokens: int
    """All that follows the first change misses the prefix cache once."""
    payback_requests: int | None
    cache_price_ratio: float


def preview(plan: Plan, state: SessionState, cache_price_ratio: float) -> Preview:
    surface = state.surface
    removed = [node for cut in plan.cuts for node in cut.span]
    gone, before = set(removed), composition(surface) + beside_messages(state.pressure)
    after = before - composition(removed)
    for cut in plan.cuts:
        kind = Content.RESULTS if cut.span[0].role is Role.TOOL else Content.EXCERPTS
        after[kind] += total_tokens(cut.span) - cut.freed
    rebuilt = total_tokens(dropwhile(lambda node: node not in gone, surface)) - plan.freed
    return Preview(
        mode=plan.mode,
        tokens_before=state.used,
        tokens_after=state.used - plan.freed,
        tokens_freed=plan.freed,
        messages=len(removed),
        kinds=[
            KindChange(kind=k, before=before[k], after=after[k]) for k in Content if before[k] or after[k]
        ],
        largest=[_item(node) for node in heapq.nlargest(_LARGEST, removed, key=lambda node: node.tokens)],
        protected=_kept(plan, surface, gone),
        held_back=held_back(plan, surface),
        policy=plan.policy,
        cache_rebuilt_tokens=rebuilt,
        payback_requests=math.ceil((cache_price_ratio - 1) * rebuilt / plan.freed) if removed else None,
        cache_price_ratio=cache_price_ratio,
    )


def held_back(plan: Plan, surface: Surface) -> HeldBack | None:
    """Why a plan that removes nothing does not take the obvious thing."""
    if plan.cuts:
        return None
    protections = Protections(surface, plan.policy)
    reasons = {
        node: reason
        for node in surface
        if _is_worth_removing(node, plan) and (reason := protections.of(node) or _exemption(node, plan.mode))
    }
    if not reasons:
        return None
    largest = max(reasons, key=lambda node: node.tokens)
    newer = total_tokens(onward(largest.after))
    return HeldBack(item=_item(largest), reason=reasons[largest], newer_tokens=newer)


def _is_worth_removing(node: Node, plan: Plan) -> bool:
    if plan.mode is Mode.DEEP and (node.caller or node.calls or node.is_report):
        return node.tokens >= plan.policy.assistant_block_min_tokens
    if node.role is Role.TOOL:
        return node.tokens >= plan.policy.tool_text_min_tokens
    return bool(plain.regions_of(node, plan.policy))


def _item(node: Node) -> Item:
    what = describe_call(node.call) if node.call else "; ".join(describe_outcomes(node)) or node.words
    [(kind, _)] = composition([node]).most_common(1)
    return Item(turn=node.turn, kind=kind, what=one_line(what, 100), tokens=node.tokens)


def _kept(plan: Plan, surface: Surface, removed: set[Node]) -> list[Kept]:
    protections = Protections(surface, plan.policy)
    groups: dict[Protection | Exempt, list[Node]] = defaultdict(list)
    for node in surface:
        if node not in removed and (reason := protections.of(node) or _exemption(node, plan.mode)):
            groups[reason].append(node)
    kept = [
        Kept(reason=why, messages=len(nodes), tokens=total_tokens(nodes)) for why, nodes in groups.items()
    ]
    return sorted(kept, key=lambda group: -group.tokens)


def _exemption(node: Node, mode: Mode) -> Exempt | None:
    if node.is_prompt:
        return Exempt.USER
    if node.attachments and node.role in (Role.ASSISTANT, Role.TOOL):
        return Exempt.ATTACHMENT
    if mode is Mode.PLAIN and node.is_error:
        return Exempt.ERROR
    return Exempt.READ_BACK if mode is Mode.PLAIN and node.tool == SHAKE_READ else None
