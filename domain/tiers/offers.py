"""What `compress` accepts now. The map, the reminders and the validator all ask this one resolver."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import accumulate, dropwhile, takewhile

from dsh_ebb.domain.facts import HostFacts
from dsh_ebb.domain.log.nodes import Node, lasting, total_size
from dsh_ebb.domain.log.prices import size_of
from dsh_ebb.domain.log.surface import onward
from dsh_ebb.domain.pressure import Gauge
from dsh_ebb.domain.settings import Settings
from dsh_ebb.domain.state import SessionState
from dsh_ebb.domain.tiers.blocks import block_text

MIN_VERBATIM_SIZE = 300
_MIN_L1_SUMMARY = 60
ALL = "all"
"""Stands for the one choice of `l3`, which takes no `to`."""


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
    anchors: tuple[str, ...] = ()
    obstacle: Obstacle | None = None


@dataclass(frozen=True)
class Offers:
    state: SessionState
    settings: Settings
    facts: HostFacts
    turn: int
    step: int
    """The turn and the step in which the model would call."""

    @classmethod
    def for_next_step(cls, state: SessionState, settings: Settings, facts: HostFacts) -> "Offers":
        at = state.position
        if not at.in_turn:
            return cls.for_next_turn(state, settings, facts)
        return cls(state, settings, facts, at.last_turn, at.last_step + 1)

    @classmethod
    def for_next_turn(cls, state: SessionState, settings: Settings, facts: HostFacts) -> "Offers":
        return cls(state, settings, facts, state.position.last_turn + 1, 1)

    @cached_property
    def gauge(self) -> Gauge:
        return self.state.pressure.gauge(self.state.surface.tokens, self.settings, self.facts)

    @property
    def cutoff(self) -> int:
        """The last turn that may be compressed. At the line, only the current turn is kept."""
        turn, to_keep = self.turn - 1, 0 if self.gauge.at_line else int(self.settings.keep_turns)
        while to_keep:
            to_keep -= turn not in self.state.zones.wake_ups
            turn -= 1
        return turn

    @property
    def gets_reminders(self) -> bool:
        notice = self.settings.notice
        return (
            notice.enabled
            and self.facts.can_compress
            and (notice.notify_subagents or not self.facts.is_subagent)
        )

    @cached_property
    def obstacle(self) -> Obstacle | None:
        """What stops every key."""
        if not self.facts.may_remove(self.settings):
            return Obstacle.NO_RECALL
        if self.state.position.compaction:
            return Obstacle.OPEN_TRANSACTION
        if not self.state.zones.in_order:
            return Obstacle.OUT_OF_ORDER
        if self.facts.is_subagent and self.gets_reminders and self.step > 1:
            urgent = self.gauge.at_line and self.state.zones.compressed_turn != self.turn
            return None if urgent else Obstacle.SUBAGENT_AT_WORK
        return None

    @cached_property
    def by_zone(self) -> dict[int, Offer]:
        if self.obstacle:
            return dict.fromkeys(range(4), Offer(obstacle=self.obstacle))
        return {0: self._turns(), 1: self._blocks(1), 2: self._blocks(2), 3: self._blocks(3)}

    @property
    def open_zones(self) -> list[int]:
        return [zone for zone, offer in self.by_zone.items() if offer.anchors]

    def span(self, zone: int, anchor: str) -> tuple[Node, ...]:
        """What a legal anchor consumes. It starts at the zone's oldest item."""
        surface, zones = self.state.surface, self.state.zones
        if zone:
            blocks = zones.tier(zone)
            return surface.span(blocks[0].seq, blocks[-1 if anchor == ALL else int(anchor) - 1].seq)
        return tuple(self._through_turn(int(anchor[1:])))

    def _through_turn(self, last_turn: int) -> Iterator[Node]:
        surface, blocks = self.state.surface, self.state.zones.blocks
        before = blocks[-1] if blocks else surface.head
        verbatim = dropwhile(lambda node: node.is_empty, onward(before.after if before else surface.first))
        return takewhile(lambda node: node.turn <= last_turn, verbatim)

    def _turns(self) -> Offer:
        turns, cutoff = self.state.zones.turns, self.cutoff
        old = sorted(number for number in turns if number <= cutoff)
        if not old:
            return Offer(obstacle=Obstacle.PROTECTED if turns else Obstacle.EMPTY)
        sizes = accumulate(node.size for node in self._through_turn(cutoff) if not node.comes_back)
        if not any(size >= MIN_VERBATIM_SIZE for size in sizes):
            return Offer(obstacle=Obstacle.TOO_LITTLE)
        return self._that_can_shrink(0, [f"T{number}" for number in old])

    def _blocks(self, tier: int) -> Offer:
        count = len(self.state.zones.tier(tier))
        if not count:
            return Offer(obstacle=Obstacle.EMPTY)
        if tier < 3 and count == 1:
            return Offer(obstacle=Obstacle.ONE_BLOCK)
        return self._that_can_shrink(tier, [ALL] if tier == 3 else [str(to) for to in range(1, count)])

    def _that_can_shrink(self, zone: int, anchors: list[str]) -> Offer:
        def too_small(anchor: str) -> bool:
            span = self.span(zone, anchor)
            return not span or room_for_summary(zone, span, "x") < (1 if zone else _MIN_L1_SUMMARY)

        legal = tuple(dropwhile(too_small, anchors))
        return Offer(legal) if legal else Offer(obstacle=Obstacle.TOO_LITTLE)


def room_for_summary(zone: int, span: tuple[Node, ...], title: str) -> int:
    """The largest summary whose block is still smaller than the span."""
    return total_size(lasting(span)) - size_of(block_text(tier_from(zone), span, title, "")) - 1


def tier_from(zone: int) -> int:
    return min(zone + 1, 3)
