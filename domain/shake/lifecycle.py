"""The life of a shake: its records, the commands that make them, and every transition between them.

DSH lets a tool result be replaced only inside a turn. So `/shake` schedules a shake, which freezes what was
selected, and the shake runs just before the next model request. An undo or a restore lives the same life,
and a session has at most one pending operation.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal, Self

from dsh_ebb.domain.audit import PENDING, Status
from dsh_ebb.domain.base.errors import IllegalWriteError, RefusedError
from dsh_ebb.domain.base.records import Aggregate, Forked, Record
from dsh_ebb.domain.conversation.edits import Edit, IfRefused
from dsh_ebb.domain.conversation.regions import Region
from dsh_ebb.domain.shake.plans import Cut, Mode, Plan, Policy, Reversal, Wanted, Whole

STREAM = "shakes"


class Trigger(StrEnum):
    USER = "user"
    LINE = "line"
    RESCUE = "rescue"
    LEAN = "lean"
    OVERFLOW = "overflow"
    COMPRESS = "compress"
    ADOPTED = "adopted"
    """Another plugin scheduled it. We never write this value."""


class ShakeRecord(Record):
    stream = STREAM
    v: Literal[1] = 1
    id: str


class Scheduled(ShakeRecord):
    name = "shake-scheduled"
    mode: Mode
    trigger: Trigger
    policy: Policy
    expected_tokens: int | None
    regions: tuple[Region, ...] = ()
    steps: tuple[Whole, ...] = ()
    collapsed: tuple[Whole, ...] = ()


class RestoreScheduled(Record):
    name = "restore-scheduled"
    stream = STREAM
    v: Literal[2] = 2
    id: str
    mode: Reversal
    expected_tokens: int
    """As for a shake, the tokens that it frees, which makes this negative."""
    items: tuple[Wanted, ...]


Order = Scheduled | RestoreScheduled


class Started(ShakeRecord):
    name = "shake-started"


class Completed(ShakeRecord):
    name = "shake-completed"


class Failed(ShakeRecord):
    name = "shake-failed"
    cause: Literal["guard", "append", "no-room"] | None = None


class Cancelled(ShakeRecord):
    name = "shake-cancelled"
    cause: Literal["user", "unsaved"] | None = None


SHAKE_RECORDS = (Scheduled, RestoreScheduled, Started, Completed, Failed, Cancelled)

TRANSITIONS: dict[Status, dict[type[Record], Status]] = {
    Status.SCHEDULED: {Started: Status.EXECUTING, Cancelled: Status.CANCELLED, Forked: Status.INHERITED},
    Status.EXECUTING: {Completed: Status.COMPLETED, Failed: Status.FAILED, Forked: Status.INHERITED},
}


class AlreadyPendingError(RefusedError):
    pass


class AlreadyStartedError(RefusedError):
    pass


class NonePendingError(RefusedError):
    pass


@dataclass(frozen=True, slots=True)
class Shake:
    id: str
    seq: int
    time: int
    mode: Mode | Reversal
    trigger: Trigger
    expected_tokens: int | None
    phase: Status = Status.SCHEDULED
    ended_seq: int | None = None
    ended_time: int | None = None
    cause: str | None = None


@dataclass(frozen=True)
class Shakes(Aggregate):
    stream = STREAM

    pending: Shake | None = None
    order: Order | None = None
    """What the pending shake froze."""
    past: tuple[Shake, ...] = ()

    @property
    def all(self) -> tuple[Shake, ...]:
        return (*self.past, self.pending) if self.pending else self.past

    def require_none_pending(self) -> None:
        if self.pending:
            raise AlreadyPendingError

    def schedule(self, shake_id: str, plan: Plan, trigger: Trigger) -> Scheduled | None:
        """None if the plan removes nothing."""
        self.require_none_pending()
        if not plan.cuts:
            return None
        return Scheduled(
            id=shake_id,
            mode=plan.mode,
            trigger=trigger,
            policy=plan.policy,
            expected_tokens=plan.freed,
            regions=tuple(region for cut in plan.cuts if not cut.steps for region in cut.regions),
            steps=tuple(step for cut in plan.cuts for step in cut.steps),
            collapsed=tuple(whole for cut in plan.cuts for whole in cut.collapsed),
        )

    def schedule_restore(
        self, restore_id: str, mode: Reversal, items: Sequence[Wanted], tokens_added: int
    ) -> RestoreScheduled:
        self.require_none_pending()
        return RestoreScheduled(id=restore_id, mode=mode, expected_tokens=-tokens_added, items=tuple(items))

    def cancel(self, cause: Literal["user", "unsaved"]) -> Cancelled:
        shake = self._pending()
        if Cancelled not in TRANSITIONS[shake.phase]:
            raise AlreadyStartedError
        return Cancelled(id=shake.id, cause=cause)

    def run(self, cuts: list[Cut]) -> list[Edit]:
        """Start the pending shake, or go on with it after a crash, and finish it."""
        shake, start = self._pending(), self._start()
        failed = Failed(id=shake.id, cause="append")
        edits = (cut.edit for cut in cuts)
        return [IfRefused((*start, failed)), *start, IfRefused((failed,)), *edits, Completed(id=shake.id)]

    def run_at_once(self, shake_id: str, plan: Plan, trigger: Trigger) -> list[Edit]:
        """Schedule and run in one batch. After a crash, the rest resumes like any other shake."""
        scheduled = self.schedule(shake_id, plan, trigger)
        return [IfRefused(()), scheduled, *self.after(scheduled).run(plan.cuts)] if scheduled else []

    def give_up(self, cause: Literal["guard", "no-room"] = "guard") -> list[Edit]:
        """End an operation that the guard refused, or whose text no longer fits. It is not tried again."""
        return [*self._start(), Failed(id=self._pending().id, cause=cause)]

    def after(self, record: Record) -> Self:
        pending, seq = self.pending, record.originator_version
        if not pending and isinstance(record, Order):
            trigger = record.trigger if isinstance(record, Scheduled) else Trigger.USER
            shake = Shake(record.id, seq, record.time, record.mode, trigger, record.expected_tokens)
            return replace(self, pending=shake, order=record)
        if not pending and isinstance(record, Forked):
            return self
        phase = TRANSITIONS[pending.phase].get(type(record)) if pending else None
        if not pending or not phase or (isinstance(record, ShakeRecord) and record.id != pending.id):
            raise IllegalWriteError(f"{record.name} does not follow from the records before it")
        if phase in PENDING:
            return replace(self, pending=replace(pending, phase=phase))
        cause = record.cause if isinstance(record, Failed | Cancelled) else None
        ended = replace(pending, phase=phase, cause=cause, ended_seq=seq, ended_time=record.time)
        return replace(self, pending=None, order=None, past=(*self.past, ended))

    def _pending(self) -> Shake:
        if not self.pending:
            raise NonePendingError
        return self.pending

    def _start(self) -> list[Started]:
        shake = self._pending()
        return [Started(id=shake.id)] if Started in TRANSITIONS[shake.phase] else []
