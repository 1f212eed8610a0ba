"""What a plan would free, what it leaves and why, and what it costs in prefix cache."""

import heapq
import math
from collections import Counter, defaultdict
from enum import StrEnum

from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.base.text import one_line
from dsh_ebb.domain.conversation.calls import SHAKE_READ, describe_call, describe_outcomes
from dsh_ebb.domain.conversation.composition import Content, composition
from dsh_ebb.domain.conversation.edits import RewriteResult
from dsh_ebb.domain.conversation.nodes import RELAYED, Node, Origin, Role, total_tokens
from dsh_ebb.domain.conversation.surface import Surface, onward
from dsh_ebb.domain.shake import plain
from dsh_ebb.domain.shake.plans import Mode, Plan, Policy
from dsh_ebb.domain.shake.protections import Protection, protections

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
    """How much of the conversation follows it."""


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
    """Given only when the shake would remove nothing."""
    policy: Policy
    cache_rebuilt_tokens: int
    """All that follows the first change misses the prefix cache once."""
    payback_requests: int | None
    cache_price_ratio: float


def preview(plan: Plan, surface: Surface, beside_messages: Counter[Content], price_ratio: float) -> Preview:
    removed = [node for cut in plan.cuts for node in cut.span]
    before = composition(surface) + beside_messages
    after = before - composition(removed)
    for cut in plan.cuts:
        kind = Content.RESULTS if isinstance(cut.edit, RewriteResult) else Content.EXCERPTS
        after[kind] += total_tokens(cut.span) - cut.freed
    rebuilt = tokens_after_first_cut(plan)
    staying = _reasons_to_stay(plan, surface, set(removed))
    return Preview(
        mode=plan.mode,
        tokens_before=before.total(),
        tokens_after=after.total(),
        tokens_freed=plan.freed,
        messages=len(removed),
        kinds=[
            KindChange(kind=k, before=before[k], after=after[k]) for k in Content if before[k] or after[k]
        ],
        largest=[_item(node) for node in heapq.nlargest(_LARGEST, removed, key=lambda node: node.tokens)],
        protected=_grouped(staying),
        held_back=None if removed else _held_back(plan, staying),
        policy=plan.policy,
        cache_rebuilt_tokens=rebuilt,
        payback_requests=math.ceil((price_ratio - 1) * rebuilt / plan.freed) if removed else None,
        cache_price_ratio=price_ratio,
    )


def tokens_after_first_cut(plan: Plan) -> int:
    """What the next request holds from the first change on."""
    first = min((cut.span[0] for cut in plan.cuts), key=lambda node: node.place, default=None)
    return total_tokens(onward(first)) - plan.freed


def _reasons_to_stay(plan: Plan, surface: Surface, removed: set[Node]) -> dict[Node, Protection | Exempt]:
    protected = protections(surface, plan.policy)
    reasons = ((node, protected.get(node) or _exemption(node, plan.mode)) for node in surface)
    return {node: reason for node, reason in reasons if reason and node not in removed}


def _exemption(node: Node, mode: Mode) -> Exempt | None:
    if node.origin is Origin.PROMPT:
        return Exempt.USER
    if node.attachments and node.role in (Role.ASSISTANT, Role.TOOL):
        return Exempt.ATTACHMENT
    if mode is Mode.PLAIN and node.is_error:
        return Exempt.ERROR
    return Exempt.READ_BACK if mode is Mode.PLAIN and node.tool == SHAKE_READ else None


def _grouped(staying: dict[Node, Protection | Exempt]) -> list[Kept]:
    groups: dict[Protection | Exempt, list[Node]] = defaultdict(list)
    for node, reason in staying.items():
        groups[reason].append(node)
    kept = (
        Kept(reason=why, messages=len(nodes), tokens=total_tokens(nodes)) for why, nodes in groups.items()
    )
    return sorted(kept, key=lambda group: -group.tokens)


def _held_back(plan: Plan, staying: dict[Node, Protection | Exempt]) -> HeldBack | None:
    wanted = [node for node in staying if _is_worth_removing(node, plan)]
    if not wanted:
        return None
    largest = max(wanted, key=lambda node: node.tokens)
    return HeldBack(
        item=_item(largest), reason=staying[largest], newer_tokens=total_tokens(onward(largest.after))
    )


def _is_worth_removing(node: Node, plan: Plan) -> bool:
    if plan.mode is Mode.DEEP and (node.caller or node.calls or node.origin in RELAYED):
        return node.tokens >= plan.policy.assistant_block_min_tokens
    if node.role is Role.TOOL:
        return node.tokens >= plan.policy.tool_text_min_tokens
    return bool(plain.large_blocks(node, plan.policy.assistant_block_min_tokens))


def _item(node: Node) -> Item:
    what = describe_call(node.call) if node.call else "; ".join(describe_outcomes(node)) or node.words
    [(kind, _)] = composition([node]).most_common(1)
    return Item(turn=node.turn, kind=kind, what=one_line(what, 100), tokens=node.tokens)
