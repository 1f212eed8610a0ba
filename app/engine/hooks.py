"""The requests that the shim makes around a step."""

from dataclasses import asdict
from typing import assert_never

from pydantic.alias_generators import to_camel

from dsh_ebb.domain.pressure.context_map import context_map
from dsh_ebb.domain.pressure.reminders import Quiet
from dsh_ebb.engine.protocol import Reply
from dsh_ebb.infra.dsh.to_rows import notice
from dsh_ebb.services import steps
from dsh_ebb.services.session import OpenSession
from dsh_ebb.views import notices
from dsh_ebb.views.context_map import LISTED_BLOCKS

OVERFLOW = "CONTEXT_WINDOW_EXCEEDED"


def reply_to(outcome: steps.Outcome) -> Reply:
    match outcome:
        case steps.AskAgain():
            return Reply(again=True)
        case steps.Reminder(record, outlook):
            text = notices.reminder(record, context_map(outlook, LISTED_BLOCKS))
            return Reply(reminder=notice(record.id, text))
        case steps.CopiedPlaceholders(notice_id, calls):
            return Reply(reminder=notice(notice_id, notices.copied_placeholder(calls)))
        case Quiet():
            return Reply(quiet={to_camel(name): bound for name, bound in asdict(outcome).items()})
        case None:
            return Reply()
        case _:
            assert_never(outcome)


def request_failed(session: OpenSession, code: str, message: str) -> Reply:
    recovery = steps.after_overflow(session, message) if code == OVERFLOW else steps.Recovery()
    if isinstance(recovery, steps.AskAgain):
        return Reply(again=True)
    return Reply(retry=recovery.retry, summarise_before=recovery.messages_to_spare)


def request_abandoned(session: OpenSession, code: str) -> Reply:
    """The notice waits until now, because DSH's own recovery would keep it in the place of the prompt."""
    overflows = steps.overflows_to_report(session) if code == OVERFLOW else 0
    if overflows:
        steps.report_overflow(session, notices.overflow_notice(repeated=overflows > 1))
    return Reply(disarm=overflows > 1)


def with_stranded_prompts(session: OpenSession, reply: Reply) -> Reply:
    """A stranded prompt never breaks into the middle of a turn."""
    inbox, at = session.state.inbox, session.state.position
    if session.damage or (at.in_turn and at.last_step):
        return reply
    prompts = [prompt.logged for prompt in inbox.stranded.values()]
    return reply.model_copy(update={"prompts": prompts, "withdrawn": inbox.withdrawn})
