"""A session as it will stand at one model request: its gauge, and what `compress` would accept there."""

from dataclasses import dataclass
from functools import cached_property

from dsh_ebb.domain.conversation.surface import Position, Surface
from dsh_ebb.domain.pressure.host import HostFacts
from dsh_ebb.domain.pressure.meter import Gauge, Meter
from dsh_ebb.domain.settings import Settings
from dsh_ebb.domain.tiers.layout import Layout
from dsh_ebb.domain.tiers.offers import Obstacle, Offers


@dataclass(frozen=True)
class Outlook:
    surface: Surface
    position: Position
    layout: Layout
    meter: Meter
    settings: Settings
    facts: HostFacts
    turn: int
    step: int

    @cached_property
    def gauge(self) -> Gauge:
        return self.meter.gauge(self.surface.tokens, self.settings, self.facts)

    @cached_property
    def offers(self) -> Offers:
        return Offers(self.surface, self.layout, self._cutoff(), self._obstacle())

    @property
    def gets_reminders(self) -> bool:
        notice, facts = self.settings.notice, self.facts
        return notice.enabled and facts.can_compress and (notice.notify_subagents or not facts.is_subagent)

    def quota_of(self, tier: int) -> int | None:
        share, budget = self.settings.budget.of(tier), self.gauge.budget
        return round(share * budget) if share and budget else None

    def _cutoff(self) -> int:
        """At the line, only the current turn is kept from `compress`."""
        turn, to_keep = self.turn - 1, 0 if self.gauge.at_line else int(self.settings.keep_turns)
        while to_keep:
            to_keep -= turn not in self.layout.wake_ups
            turn -= 1
        return turn

    def _obstacle(self) -> Obstacle | None:
        if not self.facts.may_remove(self.settings):
            return Obstacle.NO_RECALL
        if self.position.summary:
            return Obstacle.OPEN_TRANSACTION
        if not self.layout.in_order:
            return Obstacle.OUT_OF_ORDER
        if self.facts.is_subagent and self.gets_reminders and self.step > 1:
            is_urgent = self.gauge.at_line and self.layout.compressed_turn != self.turn
            return None if is_urgent else Obstacle.SUBAGENT_AT_WORK
        return None
