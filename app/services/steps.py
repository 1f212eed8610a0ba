"""What happens around a step without anyone asking at that moment."""

from dataclasses import dataclass
from uuid import uuid4

from dsh_ebb.domain.conversation.edits import AppendNotice
from dsh_ebb.domain.conversation.nodes import Part
from dsh_ebb.domain.pressure.latches import Overflowed, ReminderSent
from dsh_ebb.domain.pressure.lean import Lean
from dsh_ebb.domain.pressure.outlook import Outlook
from dsh_ebb.domain.pressure.relief import messages_to_spare
from dsh_ebb.domain.pressure.reminders import Due, Quiet, Reminders
from dsh_ebb.domain.pressure.windows import lesson_of
from dsh_ebb.domain.shake.copies import calls_with_placeholders
from dsh_ebb.infra.dsh.rows import NOTICE_ID_PREFIX
from dsh_ebb.services import relief, shakes, tiers
from dsh_ebb.services.session import OpenSession


class AskAgain:
    """A batch was committed. The next decision has to be made on the log as that batch leaves it."""


@dataclass(frozen=True)
class Reminder:
    record: ReminderSent
    outlook: Outlook


@dataclass(frozen=True)
class CopiedPlaceholders:
    notice_id: str
    calls: list[Part]


Outcome = AskAgain | Reminder | CopiedPlaceholders | Quiet | None


@dataclass(frozen=True)
class Recovery:
    """What to do about a request that did not fit."""

    retry: bool = False
    messages_to_spare: int = 0


def before_step(session: OpenSession) -> Outcome:
    if not _may_write(session):
        return None
    outlook = session.next_step()
    if tiers.tidy_up(session) or shakes.run_pending(session) or relief.before_step(session, outlook):
        return AskAgain()
    if session.state.recall.removed and (calls := calls_with_placeholders(session.state.surface)):
        return CopiedPlaceholders(_new_notice_id(), calls)
    reminders = Reminders(outlook, session.state.latches, session.state.inbox)
    return _remind(session, reminders, reminders.before_step(_new_notice_id()))


def at_turn_end(session: OpenSession) -> Outcome:
    if not _may_write(session):
        return None
    if tiers.tidy_up(session):
        return AskAgain()
    reminders = Reminders(session.next_turn(), session.state.latches, session.state.inbox)
    return _remind(session, reminders, reminders.at_turn_end(_new_notice_id()))


def after_overflow(session: OpenSession, message: str) -> Recovery | AskAgain:
    """A second overflow finds nothing left to free, so the retry cannot loop."""
    if not _may_write(session):
        return Recovery()
    outlook = session.this_step()
    if lesson := lesson_of(message, outlook.gauge, outlook.meter.route):
        session.commit([lesson])
        return AskAgain()
    if relief.after_overflow(session, outlook):
        return Recovery(retry=True)
    return Recovery(messages_to_spare=messages_to_spare(outlook))


def overflows_to_report(session: OpenSession) -> int:
    """For an overflow that nothing retries: how many turns in a row have had one, or 0 to say nothing."""
    earlier = session.state.latches.overflows
    return earlier + 1 if earlier < 2 and _may_write(session) else 0


def report_overflow(session: OpenSession, text: str) -> None:
    record = Overflowed(id=_new_notice_id())
    session.commit([record, AppendNotice(record.id, text)])


def _may_write(session: OpenSession) -> bool:
    return not session.why_read_only and session.state.surface.head is not None


def _remind(session: OpenSession, reminders: Reminders, due: Due) -> Outcome:
    if due:
        session.commit([due])
        return Reminder(due, reminders.outlook) if isinstance(due, ReminderSent) else None
    state = session.state
    is_busy = session.replay.shakes.pending or state.position.summary or state.inbox.owes_a_prompt
    quiet = None if is_busy else reminders.quiet()
    return Lean(reminders.outlook, state.ledger).narrow(quiet) if session.settings.auto == "lean" else quiet


def _new_notice_id() -> str:
    return f"{NOTICE_ID_PREFIX}{uuid4()}"
