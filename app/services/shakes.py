"""Previewing and scheduling shakes, and cancelling or running whichever operation is pending."""

import logging
from dataclasses import dataclass
from uuid import uuid4

from dsh_ebb.domain.audit import AuditEntry, Kind
from dsh_ebb.domain.base.errors import IllegalWriteError, RefusedError
from dsh_ebb.domain.conversation.nodes import Node
from dsh_ebb.domain.conversation.stand_ins import holder_of
from dsh_ebb.domain.shake import restoration, selection
from dsh_ebb.domain.shake.lifecycle import Cancelled, Order, RestoreScheduled, Trigger
from dsh_ebb.domain.shake.plans import Mode, Plan, Policy, Reversal
from dsh_ebb.domain.shake.preview import Preview
from dsh_ebb.domain.shake.preview import preview as preview_of
from dsh_ebb.domain.shake.targets import messages_named, target_in
from dsh_ebb.services.session import OpenSession

_log = logging.getLogger(__name__)
_WITH_A_LIFECYCLE = (Kind.SHAKE, Kind.DEEP_SHAKE, Kind.UNDO, Kind.RESTORE)

Scope = Mode | list[Node]
"""The whole context in one of the two modes, or the messages that the user chose."""


class NoRecallError(RefusedError):
    """The agent could not read back what a shake would remove."""


@dataclass(frozen=True)
class ShakeScheduled:
    mode: Mode
    tokens_freed: int
    tokens_before: int
    work_left: int
    """The unprotected reasoning, arguments and results that a plain shake of the whole context leaves."""
    cancellation: Cancelled
    """To be logged if the record cannot be saved, since a shake that reported an error must not run."""


@dataclass(frozen=True)
class ShakeStatus:
    shakes: list[AuditEntry]
    """With undos and restores, oldest first. A pending one is the last."""
    tokens_to_free: int | None
    """What the pending shake would free as things stand, or None if it cannot run."""


def why_not(session: OpenSession) -> RefusedError | None:
    return session.why_read_only or (None if session.facts.may_remove(session.settings) else NoRecallError())


def preview(session: OpenSession, scope: Scope) -> Preview:
    state, ratio = session.state, session.settings.cache_price_ratio
    return preview_of(plan_of(session, scope), state.surface, state.meter.beside_messages, ratio)


def chosen(session: OpenSession, typed: str) -> list[Node]:
    """The messages in the context that stand for a turn or a ref."""
    messages = messages_named(target_in(typed), session.state.surface, session.state.recall)
    return list(dict.fromkeys(map(holder_of, messages)))


def plan_of(session: OpenSession, scope: Scope) -> Plan:
    surface, policy = session.state.surface, Policy.of(session.settings)
    if isinstance(scope, Mode):
        return selection.plan(surface, scope, policy)
    return selection.plan_for(scope, surface, policy)


def schedule(session: OpenSession, scope: Scope, *, is_idle: bool) -> ShakeScheduled | None:
    """None if there is nothing to remove."""
    if error := why_not(session):
        raise error
    session.require_idle(is_idle)
    shakes, plan = session.replay.shakes, plan_of(session, scope)
    if not (record := shakes.schedule(str(uuid4()), plan, Trigger.USER)):
        return None
    session.commit([record])
    work_left = selection.work_left_by(plan, session.state.surface) if scope is Mode.PLAIN else 0
    return ShakeScheduled(
        plan.mode, plan.freed, session.state.used, work_left, shakes.after(record).cancel("unsaved")
    )


def cancel(session: OpenSession, *, is_idle: bool) -> Mode | Reversal:
    """Say what kind of operation it was."""
    session.require_writable()
    session.require_idle(is_idle)
    shakes = session.replay.shakes
    session.commit([shakes.cancel("user")])
    return shakes.all[-1].mode


def status(session: OpenSession) -> ShakeStatus:
    to_free = None
    if order := _runnable(session):
        to_free = sum(cut.freed for cut in selection.remaining_cuts(order, session.state.surface))
    shakes = [entry for entry in session.replay.operations if entry.kind in _WITH_A_LIFECYCLE]
    return ShakeStatus(shakes, to_free)


def run_pending(session: OpenSession) -> bool:
    """Say whether there was an operation to run."""
    if not (order := _runnable(session)):
        return False
    shakes, gauge = session.replay.shakes, session.next_step().gauge
    cuts = selection.remaining_cuts(order, session.state.surface)
    try:
        restoration.require_room(cuts, gauge.used, gauge.budget, gauge.host_threshold)
        session.commit(shakes.run(cuts))
    except restoration.NoRoomError:
        session.commit(shakes.give_up("no-room"))
    except IllegalWriteError as error:
        _log.error("The guard refused shake %s: %s", order.id, error)
        session.commit(shakes.give_up())
    return True


def _runnable(session: OpenSession) -> Order | None:
    """Putting text back needs no `shake_read`."""
    order = session.replay.shakes.order
    obstacle = session.why_read_only if isinstance(order, RestoreScheduled) else why_not(session)
    return None if obstacle else order
