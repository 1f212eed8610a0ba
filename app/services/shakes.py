"""Previewing, scheduling, cancelling and running shakes."""

import logging
from dataclasses import dataclass
from uuid import uuid4

from dsh_ebb.domain.audit import AuditEntry, Kind
from dsh_ebb.domain.base.errors import IllegalWriteError, RefusedError
from dsh_ebb.domain.shake import selection
from dsh_ebb.domain.shake.lifecycle import Cancelled, Trigger
from dsh_ebb.domain.shake.plans import Mode, Plan, Policy
from dsh_ebb.domain.shake.preview import Preview
from dsh_ebb.domain.shake.preview import preview as preview_of
from dsh_ebb.services.session import OpenSession

_log = logging.getLogger(__name__)


class NoRecallError(RefusedError):
    """The agent could not read back what a shake would remove."""


class BusyError(RefusedError):
    pass


@dataclass(frozen=True)
class ShakeScheduled:
    mode: Mode
    tokens_freed: int
    tokens_before: int
    work_left: int
    """The tokens of reasoning, arguments and results that it leaves, and that are not protected."""
    cancellation: Cancelled
    """To be logged if the record cannot be saved, since a shake that reported an error must not run."""


@dataclass(frozen=True)
class ShakeStatus:
    shakes: list[AuditEntry]
    """Oldest first. A pending one is the last."""
    tokens_to_free: int | None
    """What the pending shake would free as things stand, or None if it cannot run."""


def why_not(session: OpenSession) -> RefusedError | None:
    return session.why_read_only or (None if session.facts.may_remove(session.settings) else NoRecallError())


def preview(session: OpenSession, mode: Mode) -> Preview:
    state, ratio = session.state, session.settings.cache_price_ratio
    return preview_of(_plan(session, mode), state.surface, state.meter.beside_messages, ratio)


def schedule(session: OpenSession, mode: Mode, *, is_idle: bool) -> ShakeScheduled | None:
    """None if there is nothing to remove."""
    if error := why_not(session):
        raise error
    _require_idle(session, is_idle)
    shakes, plan = session.replay.shakes, _plan(session, mode)
    if not (record := shakes.schedule(str(uuid4()), plan, Trigger.USER)):
        return None
    session.commit([record])
    work_left = selection.work_left_by(plan, session.state.surface)
    return ShakeScheduled(
        mode, plan.freed, session.state.used, work_left, shakes.after(record).cancel("unsaved")
    )


def cancel(session: OpenSession, *, is_idle: bool) -> None:
    session.require_writable()
    _require_idle(session, is_idle)
    session.commit([session.replay.shakes.cancel("user")])


def status(session: OpenSession) -> ShakeStatus:
    order, to_free = session.replay.shakes.order, None
    if order and not why_not(session):
        to_free = sum(cut.freed for cut in selection.remaining_cuts(order, session.state.surface))
    shakes = [entry for entry in session.replay.operations if entry.kind in (Kind.SHAKE, Kind.DEEP_SHAKE)]
    return ShakeStatus(shakes, to_free)


def run_pending(session: OpenSession) -> bool:
    """Say whether there was a shake to run."""
    shakes = session.replay.shakes
    if not shakes.order or why_not(session):
        return False
    try:
        session.commit(shakes.run(selection.remaining_cuts(shakes.order, session.state.surface)))
    except IllegalWriteError as error:
        _log.error("The guard refused shake %s: %s", shakes.order.id, error)
        session.commit(shakes.give_up())
    return True


def _plan(session: OpenSession, mode: Mode) -> Plan:
    return selection.plan(session.state.surface, mode, Policy.of(session.settings))


def _require_idle(session: OpenSession, is_idle: bool) -> None:
    if not is_idle or session.state.position.in_turn:
        raise BusyError
