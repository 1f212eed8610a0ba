"""The shakes that `auto` runs unasked."""

from uuid import uuid4
from weakref import WeakKeyDictionary

from dsh_ebb.domain.pressure import relief
from dsh_ebb.domain.pressure.lean import Lean
from dsh_ebb.domain.pressure.outlook import Outlook
from dsh_ebb.domain.shake.lifecycle import Trigger
from dsh_ebb.domain.shake.plans import Plan
from dsh_ebb.infra.replay import Replay
from dsh_ebb.services import shakes
from dsh_ebb.services.session import OpenSession

_RETRIES_PER_BUDGET = 50
_fruitless: WeakKeyDictionary[Replay, object] = WeakKeyDictionary()
"""How each session stood when a plan at the line last freed too little. This only spares planning again."""


def before_step(session: OpenSession, outlook: Outlook) -> bool:
    """Say whether a shake was committed."""
    if not _may_shake(session):
        return False
    lean = Lean(outlook, session.state.ledger)
    return (
        (relief.is_due_at_line(outlook) and _relieve_at_line(session, outlook))
        or (relief.host_would_compact(outlook) and _run(session, relief.rescue(outlook), Trigger.RESCUE))
        or (session.settings.auto == "lean" and lean.may_pay and _run(session, lean.plan(), Trigger.LEAN))
    )


def after_overflow(session: OpenSession, outlook: Outlook) -> bool:
    return _may_shake(session) and _run(session, relief.after_overflow(outlook), Trigger.OVERFLOW)


def _may_shake(session: OpenSession) -> bool:
    return bool(session.settings.auto) and not shakes.why_not(session) and not session.replay.shakes.pending


def _relieve_at_line(session: OpenSession, outlook: Outlook) -> bool:
    """After a fruitless attempt, the next waits until the context or the settings have changed enough."""
    gauge = outlook.gauge
    standing = session.settings, gauge.line, gauge.used * _RETRIES_PER_BUDGET // (gauge.budget or 1)
    if _fruitless.get(session.replay) == standing:
        return False
    has_run = _run(session, relief.at_line(outlook), Trigger.LINE)
    _fruitless[session.replay] = None if has_run else standing
    return has_run


def _run(session: OpenSession, plan: Plan | None, trigger: Trigger) -> bool:
    if plan:
        session.commit(session.replay.shakes.run_at_once(str(uuid4()), plan, trigger))
    return plan is not None
