"""What `compress` accepts now. The map, the reminders and the check of a call all ask here."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import accumulate, dropwhile, islice, takewhile

from dsh_ebb.domain.conversation.calls import coverage_of
from dsh_ebb.domain.conversation.markers import as_history, defuse, read_hint
from dsh_ebb.domain.conversation.nodes import Coverage, Node, digest_of_span, lasting
from dsh_ebb.domain.conversation.refs import ref_of
from dsh_ebb.domain.conversation.surface import Pin, Surface, onward
from dsh_ebb.domain.conversation.tokens import size_of
from dsh_ebb.domain.tiers.layout import Layout, tier_above
from dsh_ebb.domain.tiers.pinned import pinned_prompts, pinned_refs

_LEAST_TO_COMPRESS = 300
_LEAST_L1_SUMMARY = 60


class Obstacle(StrEnum):
    NO_RECALL = "no-recall"
    OPEN_TRANSACTION = "open-transaction"
    OUT_OF_ORDER = "out-of-order"
    SUBAGENT_AT_WORK = "subagent-at-work"
    PROTECTED = "protected"
    TOO_LITTLE = "too-little"
    EMPTY = "empty"
    ONE_BLOCK = "one-block"


@dataclass(frozen=True, slots=True)
class Offer:
    ends: Sequence[int] = ()
    """Where a summary may end: at a turn in L0, and after that many blocks in any other tier."""
    obstacle: Obstacle | None = None


@dataclass(frozen=True)
class Offers:
    surface: Surface
    layout: Layout
    cutoff: int
    """The last turn that may be compressed."""
    obstacle: Obstacle | None
    """What stops every tier."""

    @cached_property
    def by_tier(self) -> dict[int, Offer]:
        if self.obstacle:
            return dict.fromkeys(range(4), Offer(obstacle=self.obstacle))
        return {0: self._turns(), 1: self._blocks(1), 2: self._blocks(2), 3: self._blocks(3)}

    @property
    def open_tiers(self) -> list[int]:
        return [tier for tier, offer in self.by_tier.items() if offer.ends]

    @property
    def pins(self) -> Collection[Pin]:
        return self.surface.pins.values()

    def span(self, tier: int, end: int) -> tuple[Node, ...]:
        """What a summary with this end replaces. It always starts at the tier's oldest item."""
        if not tier:
            return tuple(self._through_turn(end))
        blocks = list(islice(self.layout.tiers[tier].blocks, end))
        return self.surface.span(blocks[0].seq, blocks[-1].seq)

    def _through_turn(self, last_turn: int) -> Iterator[Node]:
        before = self.layout.last_block or self.surface.head
        verbatim = onward(before.after if before else self.surface.first)
        return takewhile(lambda node: node.turn <= last_turn, dropwhile(lambda node: node.is_empty, verbatim))

    def _turns(self) -> Offer:
        old = [number for number in self.layout.turns if number <= self.cutoff]
        if not old:
            return Offer(obstacle=Obstacle.PROTECTED if self.layout.turns else Obstacle.EMPTY)
        sizes = accumulate(node.size for node in self._through_turn(self.cutoff) if not node.comes_back)
        if not any(size >= _LEAST_TO_COMPRESS for size in sizes):
            return Offer(obstacle=Obstacle.TOO_LITTLE)
        return self._with_room(0, old)

    def _blocks(self, tier: int) -> Offer:
        count = len(self.layout.tiers[tier].blocks)
        if not count:
            return Offer(obstacle=Obstacle.EMPTY)
        if tier < 3 and count == 1:
            return Offer(obstacle=Obstacle.ONE_BLOCK)
        return self._with_room(tier, [count] if tier == 3 else range(1, count))

    def _with_room(self, tier: int, ends: Sequence[int]) -> Offer:
        """Leave out the first ends, whose spans are too short for a summary to save anything."""
        least = 1 if tier else _LEAST_L1_SUMMARY
        for index, end in enumerate(ends):
            if (span := self.span(tier, end)) and room_for_summary(tier, span, "x", self.pins) >= least:
                return Offer(ends[index:])
        return Offer(obstacle=Obstacle.TOO_LITTLE)


def anchor_of(tier: int, end: int) -> str:
    """The value of `to` that stands for this end."""
    return f"T{end}" if tier == 0 else "all" if tier == 3 else str(end)


def room_for_summary(tier: int, span: Sequence[Node], title: str, pins: Collection[Pin]) -> int:
    """The size of the largest summary whose block is still smaller than the span."""
    return lasting_size(span) - size_of(block_text(tier_above(tier), span, title, "", pins)) - 1


def lasting_size(span: Sequence[Node]) -> int:
    return sum(node.size for node in lasting(span))


def block_text(tier: int, span: Sequence[Node], title: str, summary: str, pins: Collection[Pin] = ()) -> str:
    """The first line is only for the reader. A block's tier and coverage always come from events."""
    coverage = coverage_of(span)
    header = f"〔L{tier}｜{turn_range(coverage)}｜ev {coverage.first_seq}–{coverage.last_seq}〕"
    held = [f"{name} → {ref}" for name, ref in coverage.held.items()]
    held += [f"images: {coverage.images}"] if coverage.images else []
    postscript = read_hint(ref_of(digest_of_span(span))) + (f"; held {', '.join(held)}" if held else "")
    if pinned := ", ".join(pinned_refs(pins, coverage)):
        postscript += f"; pinned {pinned}"
    body = "\n".join([summary, *pinned_prompts(pins, coverage)])
    return f"{header}{defuse(title)}\n{as_history(body, postscript)}"


def turn_range(coverage: Coverage) -> str:
    first, last = coverage.first_turn, coverage.last_turn
    return f"T{first}" if first == last else f"T{first}–T{last}"
