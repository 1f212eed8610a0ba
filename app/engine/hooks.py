"""What happens around a step without anyone asking at that moment."""

import logging
from uuid import uuid4

from dsh_ebb.domain.errors import IllegalWriteError
from dsh_ebb.domain.inbox import STATUS_ID_PREFIX
from dsh_ebb.domain.log.writes import append_message, status_message
from dsh_ebb.domain.model import Json
from dsh_ebb.domain.overflow import tail_to_keep
from dsh_ebb.domain.quiet import quiet_spell
from dsh_ebb.domain.shake import planning
from dsh_ebb.domain.shake.copies import calls_with_placeholders
from dsh_ebb.domain.shake.orders import Trigger
from dsh_ebb.domain.tiers import compress, reminders
from dsh_ebb.domain.tiers.latches import Overflowed, ReminderSent
from dsh_ebb.domain.tiers.offers import Offers
from dsh_ebb.domain.tiers.survey import survey
from dsh_ebb.engine.context import Context
from dsh_ebb.engine.protocol import Reply
from dsh_ebb.views import notices

OVERFLOW = "CONTEXT_WINDOW_EXCEEDED"
_log = logging.getLogger(__name__)


def before_step(context: Context) -> Reply:
    """One batch at a time, each decided on the log as the one before left it."""
    state = context.state
    if context.why_read_only() or not state.surface.head:
        return Reply()
    offers = Offers.for_next_step(state, context.settings, context.facts)
    writes = _housekeeping(context) or _pending_shake(context)
    if writes or (offers.gauge.at_line and (writes := _relief(context, Trigger.LINE))):
        return Reply(writes=writes, again=True)
    if calls := calls_with_placeholders(state):
        return Reply(reminder=status_message(_new_status_id(), notices.copied_placeholder(calls)))
    return _remind(context, offers, reminders.before_step(offers, _new_status_id()))


def with_stranded_prompts(context: Context, reply: Reply) -> Reply:
    """A stranded prompt never breaks into the middle of a turn."""
    inbox, at = context.state.inbox, context.state.position
    if context.damage or (at.in_turn and at.last_step):
        return reply
    return reply.model_copy(update={"prompts": list(inbox.stranded.values()), "withdrawn": inbox.withdrawn})


def turn_stopping(context: Context) -> Reply:
    if context.why_read_only():
        return Reply()
    if writes := _housekeeping(context):
        return Reply(writes=writes, again=True)
    offers = Offers.for_next_turn(context.state, context.settings, context.facts)
    return _remind(context, offers, reminders.at_turn_end(offers, _new_status_id()))


def request_failed(context: Context, code: str) -> Reply:
    """A second overflow finds nothing left to free, so the retry cannot loop."""
    if not _may_act_on(context, code):
        return Reply()
    if writes := _relief(context, Trigger.OVERFLOW):
        return Reply(writes=writes, retry=True)
    return Reply(summarise_before=tail_to_keep(context.state.surface, context.facts))


def request_abandoned(context: Context, code: str) -> Reply:
    """The notice waits until now, because the host's recovery keeps only the newest message."""
    if not _may_act_on(context, code):
        return Reply()
    latches = context.state.latches
    if latches.overflows >= 2:
        return Reply()
    record, repeated = Overflowed(id=_new_status_id()), latches.overflows == 1
    notice = append_message(status_message(record.id, notices.overflow_notice(repeated)))
    return Reply(writes=context.commit([record, notice]), disarm=repeated)


def _may_act_on(context: Context, code: str) -> bool:
    return code == OVERFLOW and not context.why_read_only() and context.state.surface.head is not None


def _housekeeping(context: Context) -> list[Json]:
    batch = compress.close_abandoned(context.state)
    if not batch and context.settings.fold_call_record:
        batch = compress.fold_call(context.state)
    return context.commit(batch) if batch else []


def _pending_shake(context: Context) -> list[Json]:
    shakes = context.replay.shakes
    if not shakes.pending or not shakes.order or not context.may_remove:
        return []
    try:
        return context.commit(
            planning.execute(shakes.pending, shakes.order, context.state.surface, context.settings)
        )
    except IllegalWriteError as error:
        _log.error("The guard refused shake %s: %s", shakes.pending.id, error)
        return context.commit(planning.give_up(shakes.pending))


def _relief(context: Context, trigger: Trigger) -> list[Json]:
    state, settings = context.state, context.settings
    if not settings.auto or not context.may_remove or context.replay.shakes.pending:
        return []
    gauge = state.pressure.gauge(state.surface.tokens, settings, context.facts)
    plan = planning.plan_relief(state.surface, settings, gauge)
    return context.commit(plan.at_once(_new_id(), trigger)) if plan else []


def _remind(context: Context, offers: Offers, due: reminders.Due) -> Reply:
    if due is None:
        quiet = quiet_spell(offers, context.replay.shakes)
        return Reply(quiet=quiet.to_json() if quiet else None)
    if not isinstance(due, ReminderSent):
        return Reply(writes=context.commit([due]))
    reminder = status_message(due.id, notices.reminder_text(due, survey(offers)))
    return Reply(writes=context.commit([due]), reminder=reminder)


def _new_id() -> str:
    return str(uuid4())


def _new_status_id() -> str:
    return STATUS_ID_PREFIX + _new_id()
