"""The `eventsourcing` recorder, mapper and repository, laid over the host's log.

The host owns the log. Recording an event only fills an outbox; it is stored when the host's
append comes back. The aggregate's version is the host's seq, so a version is a point in time.
"""

import json
from bisect import bisect_right
from collections.abc import Sequence
from operator import attrgetter
from typing import Any
from uuid import UUID

from eventsourcing.application import Repository
from eventsourcing.domain import DomainEventProtocol
from eventsourcing.persistence import (
    AggregateRecorder,
    EventStore,
    IntegrityError,
    JSONTranscoder,
    Mapper,
    StoredEvent,
)
from pydantic import ValidationError

from dsh_ebb.domain.log import sources
from dsh_ebb.domain.log.events import Event, MessageLogged, RecordLogged, SeedEnded
from dsh_ebb.domain.model import Json
from dsh_ebb.domain.shake.aggregate import Shakes, fold
from dsh_ebb.domain.shake.events import (
    SHAKE_RECORDS,
    DshShakeWrote,
    Forked,
    ShakeEvent,
    ShakeRecord,
    Unreadable,
)
from dsh_ebb.domain.tiers.latches import LATCH_RECORDS

_FORK = "session/end-seed"
_EVENTS_BY_TOPIC: dict[str, type[ShakeEvent]] = {
    **{record.topic(): record for record in SHAKE_RECORDS},
    sources.DSH_SHAKE_CONTROL: DshShakeWrote,
    _FORK: Forked,
}
_version = attrgetter("originator_version")


class HostLogRecorder(AggregateRecorder):
    def __init__(self, session_id: str) -> None:
        self._session_id = session_id
        self._next_seq = 0
        self.stored: list[StoredEvent] = []
        self.outbox: list[StoredEvent] = []

    def observe(self, event: Event) -> None:
        self._next_seq = event.seq + 1
        match event:
            case MessageLogged() if event.message.source_kind == sources.DSH_SHAKE_CONTROL:
                self._store(event, sources.DSH_SHAKE_CONTROL, event.message.source)
            case RecordLogged() if event.type not in LATCH_RECORDS:
                self._store(event, event.type, event.data)
            case SeedEnded(inherited=True):
                self._store(event, _FORK, {})

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> None:
        if any(event.originator_version < self._next_seq for event in stored_events):
            raise IntegrityError("the log has moved past this event's seq")
        self.outbox += stored_events

    def select_events(
        self,
        originator_id: UUID | str,
        *,
        gt: int | None = None,
        lte: int | None = None,
        desc: bool = False,
        limit: int | None = None,
    ) -> Sequence[StoredEvent]:
        start = None if gt is None else bisect_right(self.stored, gt, key=_version)
        stop = None if lte is None else bisect_right(self.stored, lte, key=_version)
        return self.stored[start:stop][:: -1 if desc else 1][:limit]

    def _store(self, event: Event, topic: str, data: object) -> None:
        self.stored.append(StoredEvent(self._session_id, event.seq, topic, _state(event.time, data)))


class ShakeMapper(Mapper[str]):
    """Topics are the host's event types, which outlive any class path."""

    def to_stored_event(self, domain_event: DomainEventProtocol[str]) -> StoredEvent:
        if not isinstance(domain_event, ShakeRecord):
            raise TypeError(f"{type(domain_event).__name__} is the host's to write")
        state = _state(domain_event.time, domain_event.to_json())
        return StoredEvent(
            domain_event.originator_id, domain_event.originator_version, domain_event.topic(), state
        )

    def to_domain_event(self, stored_event: StoredEvent) -> ShakeEvent:
        time, data = json.loads(stored_event.state)
        envelope = {
            "originatorId": stored_event.originator_id,
            "originatorVersion": stored_event.originator_version,
            "time": time,
        }
        kind = _EVENTS_BY_TOPIC.get(stored_event.topic, Unreadable)
        try:
            return kind.model_validate((data if isinstance(data, dict) else {}) | envelope)
        except ValidationError:
            return Unreadable.model_validate(envelope)


class ShakeStore:
    """One session's shake aggregate."""

    def __init__(self, session_id: str) -> None:
        self._id = session_id
        self._recorder = HostLogRecorder(session_id)
        self._events = EventStore(ShakeMapper(JSONTranscoder()), self._recorder)
        self._current: Shakes | None = None
        self.observe = self._recorder.observe

    def as_of(self, seq: int | None) -> Shakes:
        return Repository(self._events).get(self._id, version=seq, projector_func=fold)

    @property
    def current(self) -> Shakes:
        """Loaded once, then advanced by the same fold."""
        stored = self._recorder.stored
        if self._current is None:
            self._current = self.as_of(None)
        elif stored and stored[-1].originator_version > self._current.version:
            events = self._events.get(self._id, gt=self._current.version)
            self._current = fold(self._current, (event for event in events if isinstance(event, ShakeEvent)))
        return self._current

    def stage(self, record: ShakeRecord, seq: int) -> Json:
        """The event for the host to append, at `seq` or later."""
        self._events.put([record.model_copy(update={"originator_id": self._id, "originator_version": seq})])
        stored = self._recorder.outbox.pop()
        _, data = json.loads(stored.state)
        return {"type": stored.topic, "data": data}


def _state(time: int, data: object) -> bytes:
    return json.dumps([time, data]).encode()
