"""A session replayed from DSH's rows, and the one way from a decision to new rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from dsh_ebb.domain.audit import AuditEntry
from dsh_ebb.domain.base.errors import UnreadableLogError
from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.conversation.edits import Edit
from dsh_ebb.domain.conversation.events import Event, MessagesReplaced, Recorded, Reopened, TurnStarted
from dsh_ebb.domain.shake.lifecycle import Shakes
from dsh_ebb.domain.shake.pins import Pins
from dsh_ebb.domain.state import AGGREGATES, RECORDS
from dsh_ebb.infra.dsh.damage import Damage
from dsh_ebb.infra.dsh.from_rows import RecordLogged, RowReader, turn_named_in
from dsh_ebb.infra.dsh.guard import check_batch
from dsh_ebb.infra.dsh.originals.bookkeeping import Bookkeeping
from dsh_ebb.infra.dsh.originals.dsh_shake import DshShakeUpcaster
from dsh_ebb.infra.dsh.rows import Header
from dsh_ebb.infra.dsh.to_rows import Write, writes_for
from dsh_ebb.infra.store import RecordStore
from dsh_ebb.projections.audit import AuditProjection
from dsh_ebb.projections.session import SessionProjection
from dsh_ebb.projections.surface import NotOnSurfaceError


@dataclass
class MissingEventError(UnreadableLogError):
    seq: int


class Replay:
    """Live work, the CLI and the Python API all see a session through this.

    Damage is an error, unless the caller only reads and gives a `damage` in which to note it.
    """

    def __init__(
        self, rows: Iterable[Any] = (), header: Header | None = None, damage: Damage | None = None
    ) -> None:
        self.damage = damage
        self.header = header or Header()
        self.store = RecordStore(RECORDS, AGGREGATES)
        self.reader = RowReader(self.header, damage)
        self._session, self._audit = SessionProjection(self.header.cwd or ""), AuditProjection()
        self.state, self.timeline = self._session.state, self._session.timeline
        self.upcaster = DshShakeUpcaster(self.store, self.state)
        self.feed(rows)

    @classmethod
    def skim(
        cls, rows: Iterable[Json], header: Header, damage: Damage | None = None
    ) -> tuple[list[AuditEntry], int]:
        """Only the operations, and how many rows there were. This builds no surface, so it is far cheaper."""
        replay, count = cls(header=header, damage=damage), 0
        for row in rows:
            count += 1
            if event := replay.reader.skim(row):
                replay._add_to_history(event)
        return replay.operations, count

    def feed(self, rows: Iterable[Any]) -> None:
        for row in rows:
            event = self.reader.read(row)
            if self.damage is None:
                self.apply(event)
            else:
                self._apply_what_is_left(event, row, self.damage)

    def _apply_what_is_left(self, event: Event, row: Json, damage: Damage) -> None:
        if damage and (turn := turn_named_in(row)) > self.state.position.last_turn:
            # The turn's start was lost, and its messages would count as those of the turn before.
            self._session.apply(TurnStarted(event.seq - 1, event.time, turn))
        message = event.message if isinstance(event, Bookkeeping) else event
        surface = self.state.surface
        if isinstance(message, MessagesReplaced) and not surface.span(message.first_seq, message.last_seq):
            damage.note(NotOnSurfaceError(event.seq))
            if left := surface.span_of([message.first_seq, message.last_seq, *message.cited]):
                message.first_seq, message.last_seq = left[0].seq, left[-1].seq
            else:
                damage.lost.add(event.seq)
                event = Event(event.seq, event.time)
        self.apply(event)

    def apply(self, event: Event) -> None:
        if event.seq != (expected := self.state.position.next_seq):
            raise MissingEventError(expected)
        self._session.apply(self._add_to_history(event))

    def _add_to_history(self, event: Event) -> Event:
        """Show the event to the store and the audit. Returns it as the projections take it."""
        match event:
            case RecordLogged():
                record = self.store.observe(event.name, event.seq, event.time, event.fields)
                event = Recorded(event.seq, event.time, record)
            case Reopened(is_fork=True):
                self.store.observe_fork(event.seq, event.time)
            case Bookkeeping():
                self.upcaster.follow(event)
                event = event.message
        self._audit.apply(event)
        return event

    def writes(self, edits: Sequence[Edit]) -> list[Write]:
        """The rows to append. Raises `IllegalWriteError` unless DSH would reopen the log after each."""
        writes = writes_for(edits, self.state.position, self.store)
        check_batch((write.row for write in writes), self.header, self.state.position, self.state.surface)
        return writes

    def release(self) -> None:
        """Free the session's memory at once. It cannot be used afterwards."""
        self.state.surface.release()

    @property
    def shakes(self) -> Shakes:
        return self.store.load(Shakes)

    @property
    def pins(self) -> Pins:
        return self.store.load(Pins)

    @property
    def operations(self) -> list[AuditEntry]:
        return self._audit.entries(self.shakes, self.pins, self.header.id, self.header.cwd)

    @property
    def operation_by_replacement(self) -> dict[int, AuditEntry]:
        return self._audit.by_replacement(self.shakes)
