"""A deep shake: each run of whole old steps becomes one excerpt.

An excerpt keeps the assistant's visible words and one line for each call. When excerpts
themselves grow too large, the oldest collapse into a single line.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from dsh_ebb.domain.calls import describe_outcomes
from dsh_ebb.domain.log import sources
from dsh_ebb.domain.log.digests import checksum_of, ref_of
from dsh_ebb.domain.log.events import Role
from dsh_ebb.domain.log.nodes import Node, digest_of_span, digest_of_step
from dsh_ebb.domain.log.prices import text_tokens
from dsh_ebb.domain.log.surface import Surface
from dsh_ebb.domain.shake import plain
from dsh_ebb.domain.shake.cuts import Cut
from dsh_ebb.domain.shake.orders import Policy, Region, Whole
from dsh_ebb.domain.shake.placeholders import with_regions_removed
from dsh_ebb.domain.shake.protections import Protections
from dsh_ebb.domain.text import one_line


@dataclass(slots=True)
class _Unit:
    """A step with its lines in an excerpt, or an earlier excerpt, which has none."""

    nodes: list[Node]
    whole: Whole
    lines: str | None
    regions: list[Region]
    stays: bool = False
    """It is left as it is unless it collapses."""

    @property
    def tokens(self) -> int:
        return self.nodes[0].tokens if self.lines is None else text_tokens(self.lines)


def plan(surface: Surface, policy: Policy, excerpt_limit: int | None = None) -> list[Cut]:
    protections = Protections(surface, policy)
    units = list(_units(surface, policy, protections))
    oldest = 0 if excerpt_limit is None else _count_to_collapse(units, excerpt_limit)
    cuts = _collapses(units[:oldest]) + _excerpts([unit for unit in units[oldest:] if not unit.stays])
    # Whatever no excerpt takes, or takes for a smaller saving, still loses what a plain shake would remove.
    plain_cuts = {cut.span[0]: cut for cut in plain.plan(surface, policy)}
    better = [
        cut for cut in cuts if cut.freed >= sum(plain_cuts[n].freed for n in cut.span if n in plain_cuts)
    ]
    taken = {node for cut in better for node in cut.span}
    return better + [cut for node, cut in plain_cuts.items() if node not in taken]


def recheck(
    surface: Surface, policy: Policy, steps: Iterable[Whole], collapsed: Iterable[Whole]
) -> list[Cut]:
    """The frozen steps and excerpts that are still on the surface, unchanged and unprotected."""
    units = list(_units(surface, policy, Protections(surface, policy)))

    def among(frozen: Iterable[Whole]) -> list[_Unit]:
        checksums = {whole.checksum for whole in frozen}
        return [unit for unit in units if unit.whole.checksum in checksums]

    return _collapses(among(collapsed)) + _excerpts(among(steps))


def _units(surface: Surface, policy: Policy, protections: Protections) -> Iterator[_Unit]:
    for node in surface:
        if node.role is Role.ASSISTANT:
            nodes = _whole_step(node)
            if nodes and not any(member.attachments or protections.of(member) for member in nodes):
                yield _step_unit(nodes, policy)
        elif protections.of(node) or node.attachments:
            continue
        elif node.is_report and node.tokens >= policy.assistant_block_min_tokens:
            yield _report_unit(node)
        elif node.source_kind in sources.EXCERPTS:
            yield _Unit([node], Whole(message=node.message_id, checksum=checksum_of(node.digest)), None, [])


def _whole_step(assistant: Node) -> list[Node]:
    nodes = [assistant]
    while (following := nodes[-1].after) and following.caller is assistant:
        nodes.append(following)
    return nodes if len(nodes) - 1 == len(assistant.calls) else []


def _step_unit(nodes: list[Node], policy: Policy) -> _Unit:
    assistant = nodes[0]
    digest = digest_of_step(assistant)
    # Whatever a plain shake would remove from the words, a deep one removes too.
    regions = plain.regions_of(assistant, policy)
    lines = [with_regions_removed(part, regions) for part in assistant.parts if part.kind == "text"]
    reasoned = any(part.kind == "reasoning" for part in assistant.parts)
    actions = describe_outcomes(assistant) or (["reasoning"] if reasoned else [])
    lines += [f"- {action} → {ref_of(digest)}" for action in actions]
    whole = Whole(message=assistant.message_id, checksum=checksum_of(digest))
    stays = not regions and _is_plain_answer(assistant, policy)
    return _Unit(nodes, whole, "\n".join(filter(str.strip, lines)), regions, stays)


def _is_plain_answer(assistant: Node, policy: Policy) -> bool:
    """An excerpt would save little on it, and DSH leaves excerpts out when another session mentions this."""
    reasoning = sum(part.tokens for part in assistant.parts if part.kind == "reasoning")
    return not assistant.calls and reasoning <= policy.assistant_block_min_tokens


def _report_unit(report: Node) -> _Unit:
    digest, length = digest_of_step(report), sum(part.length for part in report.parts)
    line = f"- report from agent {one_line(report.sender, 80)}, {length} chars → {ref_of(digest)}"
    return _Unit([report], Whole(message=report.message_id, checksum=checksum_of(digest)), line, [])


def _count_to_collapse(units: list[_Unit], limit: int) -> int:
    """Past the limit, go down to half of it, so that collapsing stays rare."""
    remaining = sum(unit.tokens for unit in units)
    if remaining <= limit:
        return 0
    for count, unit in enumerate(units):
        if remaining <= limit // 2:
            return count
        remaining -= unit.tokens
    return len(units)


def _runs(units: list[_Unit]) -> list[list[_Unit]]:
    """Neighbours within one turn, so that `compress` can still cut at every turn."""
    runs: list[list[_Unit]] = []
    for unit in units:
        last = runs[-1][-1].nodes[-1] if runs else None
        if last and last.after is unit.nodes[0] and last.turn == unit.nodes[0].turn:
            runs[-1].append(unit)
        else:
            runs.append([unit])
    return runs


def _excerpts(units: list[_Unit]) -> list[Cut]:
    cuts = []
    for run in _runs([unit for unit in units if unit.lines is not None]):
        body = "\n".join(unit.lines for unit in run if unit.lines)
        cut = Cut.excerpt(_span(run), body, [region for unit in run for region in unit.regions])
        cut.steps = tuple(unit.whole for unit in run)
        cuts.append(cut)
    return [cut for cut in cuts if cut.freed > 0]


def _collapses(units: list[_Unit]) -> list[Cut]:
    cuts = []
    for run in _runs(units):
        span = _span(run)
        cut = Cut.excerpt(span, f"Older steps → {ref_of(digest_of_span(span))}", [])
        cut.collapsed = tuple(unit.whole for unit in run)
        cuts.append(cut)
    return [cut for cut in cuts if cut.freed > 0]


def _span(run: list[_Unit]) -> list[Node]:
    return [node for unit in run for node in unit.nodes]
