"""A session replayed from its events. Live work, previews, the CLI and the tests all use this."""

from collections.abc import Iterable
from typing import Any

from dsh_ebb.domain.errors import UnreadableLogError
from dsh_ebb.domain.log.events import Event, parse_event
from dsh_ebb.domain.operations import Operation
from dsh_ebb.domain.shake.aggregate import Shakes
from dsh_ebb.infra.eventstore import ShakeStore
from dsh_ebb.projections.history import History
from dsh_ebb.projections.session import SessionFold


class Replay:
    def __init__(self, session_id: str, rows: Iterable[Any] = ()) -> None:
        self.id = session_id
        self.store = ShakeStore(session_id)
        self._fold = SessionFold()
        self._history = History()
        self.state = self._fold.state
        self.feed(rows)

    def feed(self, rows: Iterable[Any]) -> None:
        for row in rows:
            self.apply(parse_event(row))

    def apply(self, event: Event) -> None:
        if event.seq != (expected := self.state.position.next_seq):
            raise UnreadableLogError(f"event {expected} is missing or too large to read")
        self._fold.apply(event)
        self._history.apply(event)
        self.store.observe(event)

    @property
    def shakes(self) -> Shakes:
        return self.store.current

    @property
    def operations(self) -> list[Operation]:
        return self._history.operations(self.id, self.shakes)

    @property
    def skipped_records(self) -> list[int]:
        return sorted([*self.shakes.skipped, *self.state.latches.skipped])
