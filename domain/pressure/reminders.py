"""When to remind the model to compress: once for each crossing, and only if a call could succeed."""

import math
from dataclasses import dataclass, replace

from dsh_ebb.domain.conversation.inbox import Inbox
from dsh_ebb.domain.conversation.nodes import Role
from dsh_ebb.domain.pressure.latches import GrowthPassed, Latches, Pace, ReminderSent
from dsh_ebb.domain.pressure.outlook import Outlook

Due = ReminderSent | GrowthPassed | None
_CHARS_PER_TOKEN = 4


@dataclass(frozen=True)
class Quiet:
    """How far a session can go before anything could be due. Steps until then need not ask the engine."""

    chars: int
    """How much may be appended, as the messages' JSON, which is longer than the text that is counted."""
    usage: int
    """The highest usage that the provider may report."""
    requests: int | None = None
    """How many requests may be answered."""
    least_hit: int = 0
    """The fewest cached tokens that the provider may report."""

    def within(self, used: int, tokens: int) -> Quiet:
        """The same, if it lets usage and text each grow by no more than this."""
        chars, usage = min(self.chars, tokens * _CHARS_PER_TOKEN), min(self.usage, used + tokens)
        return replace(self, chars=chars, usage=usage)


@dataclass(frozen=True)
class Reminders:
    outlook: Outlook
    latches: Latches
    inbox: Inbox

    def before_step(self, message_id: str) -> Due:
        """At the line, remind at once. An agent that is never woken gets other reminders as a turn starts."""
        outlook = self.outlook
        is_its_only_chance = not outlook.facts.may_wake and outlook.step == 1
        if self._may_remind and (is_its_only_chance or (self._crossed_line and outlook.offers.open_tiers)):
            return self._due(message_id, wake=False)
        return None

    def at_turn_end(self, message_id: str) -> Due:
        """Growth and full tiers wake the agent, unless other input is waiting for it."""
        if (
            not self._may_remind
            or not self.outlook.facts.may_wake
            or self.latches.woken
            or self.inbox.waiting
        ):
            return None
        if (last := self.outlook.surface.last) and last.role is Role.TOOL:
            return None  # A tool ended the turn, as a dismissed plan review does, to let the user speak.
        return self._due(message_id, wake=True)

    def quiet(self) -> Quiet | None:
        """Reported usage and appended text may each cover half the distance to the next reminder."""
        latches, gauge = self.latches, self.outlook.gauge
        is_unsettled = latches.on_its_way or latches.awaiting_answer or latches.baseline is None
        if is_unsettled or gauge.line is None or self._unreported_quotas:
            return None
        floor = self.outlook.settings.notice.min_tokens
        marks = [gauge.line, self._growth_mark, floor if gauge.used < floor else None]
        half = (min(filter(None, marks), default=0) - gauge.used - 1) // 2
        return Quiet(chars=half * _CHARS_PER_TOKEN, usage=gauge.used + half) if half > 0 else None

    def _due(self, message_id: str, wake: bool) -> Due:
        gauge, mark = self.outlook.gauge, self._growth_mark
        line = gauge.line if self._crossed_line else None
        growth = gauge.used - (self.latches.baseline or 0) if mark and gauge.used >= mark else None
        # A full tier counts only if it, and every tier below it, can be compressed.
        quotas = {
            tier: quota
            for tier, quota in self._unreported_quotas.items()
            if set(range(tier + 1)) <= set(self.outlook.offers.open_tiers)
        }
        if not (growth or quotas or (line and not wake)):
            return None
        if not self.outlook.offers.open_tiers:
            return GrowthPassed() if growth else None
        return ReminderSent(id=message_id, wake=wake, line=line, growth=growth, quotas=quotas)

    @property
    def _may_remind(self) -> bool:
        sent = self.latches.on_its_way
        is_waiting = sent is not None and sent.id in self.inbox.waiting
        return self.outlook.gets_reminders and self.outlook.gauge.budget is not None and not is_waiting

    @property
    def _crossed_line(self) -> bool:
        return self.outlook.gauge.at_line and self.latches.line != self.outlook.gauge.line

    @property
    def _growth_mark(self) -> int | None:
        """The usage at which growth is due."""
        latches, notice = self.latches, self.outlook.settings.notice
        if not self.outlook.gets_reminders or not notice.growth_tokens or latches.baseline is None:
            return None
        percent = {Pace.FULL: 100, Pace.AFTER_PASSING: 50, Pace.AFTER_DECLINING: notice.growth_reset_pct}
        growth = max(1, math.ceil(notice.growth_tokens * percent[latches.pace] / 100))
        return max(notice.min_tokens, latches.baseline + growth)

    @property
    def _unreported_quotas(self) -> dict[int, int]:
        """The quota of each tier that is over it, unless the model has been told."""
        if self.outlook.gauge.used < self.outlook.settings.notice.min_tokens:
            return {}
        return {
            number: quota
            for number, tier in self.outlook.layout.tiers.items()
            if (quota := self.outlook.quota_of(number))
            and number not in self.latches.quotas
            and tier.size > quota
        }
