"""A deep shake: each run of whole old steps becomes one excerpt.

When the excerpts themselves grow too large, the oldest collapse into a single line.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from dsh_ebb.domain.conversation.nodes import (
    RELAYED,
    Node,
    Origin,
    PartKind,
    Role,
    digest_of_span,
    digest_of_step,
)
from dsh_ebb.domain.conversation.refs import checksum_of, ref_of
from dsh_ebb.domain.conversation.regions import Region
from dsh_ebb.domain.conversation.surface import Surface
from dsh_ebb.domain.conversation.tokens import text_tokens
from dsh_ebb.domain.shake import plain
from dsh_ebb.domain.shake.excerpts import Line, body_of, lines_of
from dsh_ebb.domain.shake.plans import Cut, Policy, Whole
from dsh_ebb.domain.shake.protections import Protections


@dataclass(slots=True)
class _Item:
    """A step, a subagent's report or an earlier excerpt: what a deep shake takes whole or not at all."""

    nodes: list[Node]
    whole: Whole
    lines: list[Line]
    """What an excerpt says of it."""
    regions: list[Region]


def select(surface: Surface, policy: Policy, protected: Protections, excerpt_limit: int | None) -> list[Cut]:
    """With a limit, the oldest history collapses once excerpts and answers together would pass it."""
    least = policy.assistant_block_min_tokens
    worthwhile = surface.index(_is_worth_an_excerpt, least)
    firsts = worthwhile if excerpt_limit is None else surface.index(_can_collapse, least)
    items = _items_in_order(firsts, policy, protected)
    oldest = 0 if excerpt_limit is None else _count_to_collapse(items, excerpt_limit, surface.workspace)
    newer = [item for item in items[oldest:] if item.nodes[0] in worthwhile]
    cuts = _collapses(items[:oldest]) + _excerpts(newer, surface.workspace)
    return _with_plain_cuts(cuts, firsts, policy, protected)


def select_among(
    messages: Iterable[Node], workspace: str, policy: Policy, protected: Protections
) -> list[Cut]:
    """The same, for only the steps that these messages belong to."""
    steps = dict.fromkeys(node.caller or node for node in messages)
    firsts = [first for first in steps if _is_worth_an_excerpt(first, policy.assistant_block_min_tokens)]
    cuts = _excerpts(_items_in_order(firsts, policy, protected), workspace)
    return _with_plain_cuts(cuts, firsts, policy, protected)


def recheck(
    surface: Surface,
    policy: Policy,
    steps: Iterable[Whole],
    collapsed: Iterable[Whole],
    protected: Protections,
) -> list[Cut]:
    """Cuts for the frozen items that are still on the surface, unchanged and unprotected."""

    def still_there(frozen: Iterable[Whole]) -> list[_Item]:
        checksums = {whole.message: whole.checksum for whole in frozen}
        items = _items(filter(None, map(surface.by_id.get, checksums)), policy, protected)
        return [item for item in items if item.whole.checksum == checksums[item.whole.message]]

    return _collapses(still_there(collapsed)) + _excerpts(still_there(steps), surface.workspace)


def _is_worth_an_excerpt(node: Node, least: int) -> bool:
    """An answer with little reasoning stays, because DSH drops excerpts from a session that is mentioned."""
    if node.role is not Role.ASSISTANT:
        is_large_report = node.origin in RELAYED and bool(node.tokens >= least or node.images)
        return is_large_report or node.origin is Origin.RESTORED
    reasoning = sum(part.tokens for part in node.parts if part.kind is PartKind.REASONING)
    return bool(node.calls or reasoning > least or plain.large_blocks(node, least))


def _can_collapse(node: Node, least: int) -> bool:
    return node.role is Role.ASSISTANT or node.origin is Origin.EXCERPT or _is_worth_an_excerpt(node, least)


def _with_results(first: Node) -> list[Node]:
    nodes = [first]
    while (following := nodes[-1].after) and following.caller is first:
        nodes.append(following)
    return nodes


def _items_in_order(firsts: Iterable[Node], policy: Policy, protected: Protections) -> list[_Item]:
    steps = (first for first in firsts if first.origin is not Origin.RESTORED)
    return list(_items(sorted(steps, key=lambda node: node.place), policy, protected))


def _items(firsts: Iterable[Node], policy: Policy, protected: Protections) -> Iterator[_Item]:
    for first in firsts:
        nodes = _with_results(first)
        if len(nodes) - 1 == len(first.calls) and not any(n in protected or _has_file(n) for n in nodes):
            digest = first.digest if first.origin is Origin.EXCERPT else digest_of_step(first)
            whole = Whole(message=first.message_id, checksum=checksum_of(digest))
            regions = plain.large_blocks(first, policy.assistant_block_min_tokens)
            yield _Item(nodes, whole, list(lines_of(first, regions)), regions)


def _has_file(node: Node) -> bool:
    """Of all attachments, only an image can be given back."""
    return any(attachment.kind != "image" for attachment in node.attachments)


def _with_plain_cuts(
    cuts: list[Cut], firsts: Iterable[Node], policy: Policy, protected: Protections
) -> list[Cut]:
    """Whatever no excerpt takes, or takes for a smaller saving, still loses what a plain shake removes."""
    cuts = [cut for cut in cuts if not _plain_frees_more(cut, policy)]
    taken = {node for cut in cuts for node in cut.span}
    rest = (node for first in firsts for node in _with_results(first) if node not in taken)
    return cuts + list(_plain_cuts((node for node in rest if node not in protected), policy))


def _plain_cuts(nodes: Iterable[Node], policy: Policy) -> Iterator[Cut]:
    least = policy.tool_text_min_tokens, policy.assistant_block_min_tokens
    return filter(None, (plain.cut_of(node, *least) for node in nodes))


def _plain_frees_more(cut: Cut, policy: Policy) -> bool:
    # A plain shake cannot free more than the messages that it could change hold, which is quicker to count.
    changeable = [n for n in cut.span if n.tokens >= policy.tool_text_min_tokens or not (n.call or n.results)]
    if sum(node.tokens for node in changeable) <= cut.freed:
        return False
    return sum(plain_cut.freed for plain_cut in _plain_cuts(changeable, policy)) > cut.freed


def _count_to_collapse(items: list[_Item], limit: int, workspace: str) -> int:
    """Past the limit, go down to half of it, so that collapsing stays rare."""
    tokens = [text_tokens(body_of(item.lines, workspace)) for item in items]
    remaining = sum(tokens)
    if remaining <= limit:
        return 0
    for count, item_tokens in enumerate(tokens):
        if remaining <= limit // 2:
            return count
        remaining -= item_tokens
    return len(items)


def _runs(items: list[_Item]) -> Iterator[tuple[list[_Item], list[Node]]]:
    """Neighbours within one turn, with their messages. `compress` can then still cut at every turn."""
    runs: list[list[_Item]] = []
    for item in items:
        last = runs[-1][-1].nodes[-1] if runs else None
        if last and last.after is item.nodes[0] and last.turn == item.nodes[0].turn:
            runs[-1].append(item)
        else:
            runs.append([item])
    return ((run, [node for item in run for node in item.nodes]) for run in runs)


def _excerpts(items: list[_Item], workspace: str) -> list[Cut]:
    cuts = []
    for run, span in _runs(items):
        body = body_of([line for item in run for line in item.lines], workspace)
        cut = Cut.excerpt(span, body, [region for item in run for region in item.regions])
        cut.steps = [item.whole for item in run]
        cuts.append(cut)
    return [cut for cut in cuts if cut.freed > 0]


def _collapses(items: list[_Item]) -> list[Cut]:
    cuts = []
    for run, span in _runs(items):
        cut = Cut.excerpt(span, f"Older steps → {ref_of(digest_of_span(span))}")
        cut.collapsed = [item.whole for item in run]
        cuts.append(cut)
    return [cut for cut in cuts if cut.freed > 0]
