"""When to remind the model. A reminder comes on a crossing, and only if a call could succeed."""

import math

from dsh_ebb.domain.log.events import Role
from dsh_ebb.domain.tiers.latches import GrowthPassed, Pace, ReminderSent
from dsh_ebb.domain.tiers.offers import Offers
from dsh_ebb.domain.tiers.zones import TIERS

Due = ReminderSent | GrowthPassed | None


def before_step(offers: Offers, message_id: str) -> Due:
    """The line cannot wait. An agent that is never woken hears the rest at its first step."""
    if not _may_remind(offers):
        return None
    if (not offers.facts.may_wake and offers.step == 1) or (_crossed_line(offers) and offers.open_zones):
        return _due(offers, message_id, wake=False)
    return None


def at_turn_end(offers: Offers, message_id: str) -> Due:
    """Growth and full zones wake a root agent, unless other input is waiting for it."""
    state = offers.state
    if not _may_remind(offers) or not offers.facts.may_wake or state.latches.woken or state.inbox.waiting:
        return None
    if state.surface.last and state.surface.last.role is Role.TOOL:
        return None  # A tool ended the turn, as a dismissed plan review does, to let the user speak.
    return _due(offers, message_id, wake=True)


def quota_of(tier: int, offers: Offers) -> int | None:
    share, budget = offers.settings.budget.of(tier), offers.gauge.budget
    return round(share * budget) if share and budget else None


def growth_mark(offers: Offers) -> int | None:
    """The usage at which growth is due."""
    latches, notice = offers.state.latches, offers.settings.notice
    if not offers.gets_reminders or not notice.growth_tokens or latches.baseline is None:
        return None
    percent = {Pace.FULL: 100, Pace.AFTER_PASSING: 50, Pace.AFTER_DECLINING: notice.growth_reset_pct}
    return latches.baseline + max(1, math.ceil(notice.growth_tokens * percent[latches.pace] / 100))


def unreported_quotas(offers: Offers) -> dict[int, int]:
    """The quota of each zone that is over it, unless the model has been told."""
    return {
        tier: quota
        for tier in TIERS
        if (quota := quota_of(tier, offers))
        and tier not in offers.state.latches.quotas
        and offers.state.zones.size(tier) > quota
    }


def _may_remind(offers: Offers) -> bool:
    state = offers.state
    on_its_way = bool(state.latches.sent) and not state.latches.sent.keys().isdisjoint(state.inbox.waiting)
    return offers.gets_reminders and offers.gauge.budget is not None and not on_its_way


def _due(offers: Offers, message_id: str, wake: bool) -> Due:
    line = offers.gauge.line if _crossed_line(offers) else None
    growth, quotas = _growth(offers), _exceeded_quotas(offers)
    if not (growth or quotas or (line and not wake)):
        return None
    if not offers.open_zones:
        return GrowthPassed() if growth else None
    return ReminderSent(id=message_id, wake=wake, line=line, growth=growth, quotas=quotas)


def _crossed_line(offers: Offers) -> bool:
    return offers.gauge.at_line and offers.state.latches.line != offers.gauge.line


def _growth(offers: Offers) -> int | None:
    mark, used = growth_mark(offers), offers.gauge.used
    return used - (offers.state.latches.baseline or 0) if mark and used >= mark else None


def _exceeded_quotas(offers: Offers) -> dict[int, int]:
    """A zone counts only when the cascade would let the model act on it."""
    exceeded = unreported_quotas(offers).items()
    return {tier: quota for tier, quota in exceeded if set(range(tier + 1)) <= set(offers.open_zones)}
