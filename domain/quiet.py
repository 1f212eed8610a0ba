"""How far a session can go before anything could be due, so that the steps until then need not ask."""

from dsh_ebb.domain.log.events import RECORD_PREFIX
from dsh_ebb.domain.model import Frozen
from dsh_ebb.domain.shake.aggregate import Shakes
from dsh_ebb.domain.tiers.offers import Offers
from dsh_ebb.domain.tiers.reminders import growth_mark, unreported_quotas

LOUD_TYPES = ("request/", "compaction/", "session/end-seed", RECORD_PREFIX)
"""Any of these ends a quiet spell, as do a replacement and a change of settings."""

_CHARS_PER_TOKEN = 4


class Quiet(Frozen):
    chars: int
    """How much may be appended, as the messages' JSON, which is longer than the text that is priced."""
    usage: int
    """The highest usage that the provider may report."""


def quiet_spell(offers: Offers, shakes: Shakes) -> Quiet | None:
    """Usage rises by what the provider reports and by what is appended. Each gets half the room."""
    state, gauge = offers.state, offers.gauge
    latches = state.latches
    owed = state.inbox.stranded or not state.inbox.returned.keys().isdisjoint(state.inbox.waiting)
    busy = shakes.pending or state.position.compaction or owed
    unsettled = latches.sent or latches.awaiting_answer or latches.baseline is None
    if busy or unsettled or gauge.line is None or unreported_quotas(offers):
        return None
    half = (min(gauge.line, growth_mark(offers) or gauge.line) - gauge.used - 1) // 2
    return Quiet(chars=half * _CHARS_PER_TOKEN, usage=gauge.used + half) if half > 0 else None
