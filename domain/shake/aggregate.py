"""The shakes of one session. Deciding may refuse; folding never does, and never re-decides."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from dsh_ebb.domain.errors import RefusedError
from dsh_ebb.domain.shake import dsh_shake
from dsh_ebb.domain.shake.events import (
    Cancelled,
    Completed,
    DshShakeWrote,
    Failed,
    Forked,
    Scheduled,
    ShakeEvent,
    ShakeRecord,
    Started,
)
from dsh_ebb.domain.shake.orders import Mode, Trigger


class Phase(StrEnum):
    SCHEDULED = "scheduled"
    EXECUTING = "executing"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"
    INHERITED = "inherited"


TRANSITIONS: dict[Phase, dict[type[ShakeEvent], Phase]] = {
    Phase.SCHEDULED: {Started: Phase.EXECUTING, Cancelled: Phase.CANCELLED, Forked: Phase.INHERITED},
    Phase.EXECUTING: {Completed: Phase.COMPLETED, Failed: Phase.FAILED, Forked: Phase.INHERITED},
}

Order = Scheduled | dsh_shake.Request


class AlreadyPendingError(RefusedError):
    pass


class AlreadyStartedError(RefusedError):
    pass


@dataclass(frozen=True, slots=True)
class Shake:
    id: str
    seq: int
    time: int
    mode: Mode = Mode.PLAIN
    trigger: Trigger = Trigger.USER
    expected_tokens: int | None = None
    by_dsh_shake: bool = False
    adopted: bool = False
    """We have written a record for it, so dsh-shake's records no longer count."""
    phase: Phase = Phase.SCHEDULED
    ended_seq: int | None = None
    ended_time: int | None = None
    cause: str | None = None


@dataclass(frozen=True, slots=True)
class Shakes:
    id: str = ""
    version: int = -1
    pending: Shake | None = None
    order: Order | None = None
    """What the pending shake froze."""
    past: tuple[Shake, ...] = ()
    skipped: tuple[int, ...] = ()
    """The seqs of records that could not be read, or that no transition allows."""

    @property
    def all(self) -> tuple[Shake, ...]:
        return (*self.past, self.pending) if self.pending else self.past


def require_none_pending(shakes: Shakes) -> None:
    if shakes.pending:
        raise AlreadyPendingError(f"Shake {shakes.pending.id} is pending; cancel it or send a message.")


def cancel(shakes: Shakes) -> Cancelled | None:
    if not shakes.pending:
        return None
    if Cancelled not in TRANSITIONS[shakes.pending.phase]:
        raise AlreadyStartedError(f"Shake {shakes.pending.id} has started; the next message finishes it.")
    return Cancelled(id=shakes.pending.id, cause="user")


def fold(shakes: Shakes | None, events: Iterable[ShakeEvent]) -> Shakes:
    shakes = shakes or Shakes()
    for event in events:
        shakes = replace(_evolve(shakes, event), id=event.originator_id, version=event.originator_version)
    return shakes


def _evolve(shakes: Shakes, event: ShakeEvent) -> Shakes:
    pending, seq = shakes.pending, event.originator_version
    phase = TRANSITIONS[pending.phase].get(type(event)) if pending else None
    match event:
        case Scheduled() if not pending:
            shake = Shake(event.id, seq, event.time, event.mode, event.trigger, event.expected_tokens)
            return replace(shakes, pending=shake, order=event)
        case ShakeRecord() if pending and phase and event.id == pending.id:
            cause = event.cause if isinstance(event, Failed | Cancelled) else None
            return _move(shakes, replace(pending, adopted=True, cause=cause), phase, event)
        case Forked():
            return _move(shakes, pending, phase, event) if pending and phase else shakes
        case DshShakeWrote():
            return _follow_dsh_shake(shakes, event)
    return replace(shakes, skipped=(*shakes.skipped, seq))


def _move(shakes: Shakes, shake: Shake, phase: Phase, event: ShakeEvent) -> Shakes:
    if phase in TRANSITIONS:
        return replace(shakes, pending=replace(shake, phase=phase))
    ended = replace(shake, phase=phase, ended_seq=event.originator_version, ended_time=event.time)
    return replace(shakes, pending=None, order=None, past=(*shakes.past, ended))


def _follow_dsh_shake(shakes: Shakes, control: DshShakeWrote) -> Shakes:
    pending, request, result = shakes.pending, control.current, control.last_result
    if pending and not pending.adopted and result and result.operation_id == pending.id:
        # dsh-shake calls an operation completed one record before it lets go of the request.
        staged = result.status == "completed" and request is not None
        return _move(shakes, pending, Phase.EXECUTING if staged else Phase(result.status), control)
    if request and not pending and all(shake.id != request.operation_id for shake in shakes.past):
        shake = Shake(request.operation_id, control.originator_version, control.time, by_dsh_shake=True)
        return replace(shakes, pending=shake, order=request)
    return shakes
