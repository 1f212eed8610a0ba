"""The event store for our records: `eventsourcing`'s recorder, mapper and repository, over DSH's log.

DSH owns the log, so saving a record only makes it pending. The pending records go to DSH with the rest of
the batch, and each is stored when its append comes back. A version is a seq, and so a point in time.
"""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any
from uuid import UUID

from eventsourcing.application import Repository
from eventsourcing.domain import DomainEventProtocol
from eventsourcing.persistence import AggregateRecorder, EventStore, JSONTranscoder, Mapper, StoredEvent
from pydantic import ValidationError

from dsh_ebb.domain.base.records import Aggregate, Forked, Record, Unreadable

_version = attrgetter("originator_version")


class LogRecorder(AggregateRecorder):
    def __init__(self) -> None:
        self.stored: dict[UUID | str, list[StoredEvent]] = defaultdict(list)
        self.pending: list[StoredEvent] = []

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> None:
        self.pending += stored_events

    def select_events(
        self,
        originator_id: UUID | str,
        *,
        gt: int | None = None,
        lte: int | None = None,
        desc: bool = False,
        limit: int | None = None,
    ) -> Sequence[StoredEvent]:
        events = self.stored[originator_id]
        start = None if gt is None else bisect_right(events, gt, key=_version)
        stop = None if lte is None else bisect_right(events, lte, key=_version)
        return events[start:stop][:: -1 if desc else 1][:limit]


class RecordMapper(Mapper[str]):
    """A topic is a record's name in the log, which outlives any class path."""

    def __init__(self, kinds: Iterable[type[Record]]) -> None:
        super().__init__(JSONTranscoder())
        self.kinds = {kind.name: kind for kind in kinds} | {Forked.name: Forked}

    def to_stored_event(self, domain_event: DomainEventProtocol[str]) -> StoredEvent:
        if not isinstance(domain_event, Record):
            raise TypeError(f"{type(domain_event).__name__} is not a record")
        state = _state(domain_event.time, domain_event.to_json())
        return StoredEvent(domain_event.stream, domain_event.originator_version, domain_event.name, state)

    def to_domain_event(self, stored_event: StoredEvent) -> Record:
        time, fields = json.loads(stored_event.state)
        place = {
            "originatorId": stored_event.originator_id,
            "originatorVersion": stored_event.originator_version,
        }
        try:
            return self.kinds[stored_event.topic].model_validate(fields | place | {"time": time})
        except KeyError, TypeError, ValidationError:
            return Unreadable.model_validate(place)


class RecordStore:
    """The records of one session."""

    def __init__(self, records: Sequence[type[Record]], aggregates: Sequence[type[Aggregate]]) -> None:
        self._aggregates = {aggregate.stream: aggregate for aggregate in aggregates}
        self._streams = {record.name: record.stream for record in records}
        self._mapper, self._recorder = RecordMapper(records), LogRecorder()
        self._events = EventStore(self._mapper, self._recorder)
        self._repository = Repository(self._events, cache_maxsize=0, deepcopy_from_cache=False)
        self._unreadable: list[int] = []

    def observe(self, name: str, seq: int, time: int, fields: object) -> Record:
        """Store a record that is in the log."""
        stored = StoredEvent(self._streams.get(name, ""), seq, name, _state(time, fields))
        record = self._mapper.to_domain_event(stored)
        if isinstance(record, Unreadable) or name not in self._streams:
            self._unreadable.append(seq)
        else:
            self._recorder.stored[stored.originator_id].append(stored)
        return record

    def observe_fork(self, seq: int, time: int) -> None:
        for stream in self._aggregates:
            self._recorder.stored[stream].append(StoredEvent(stream, seq, Forked.name, _state(time, {})))

    def load[A: Aggregate](self, kind: type[A], at: int | None = None) -> A:
        """As it stands now, or as it stood after the event with seq `at`."""
        aggregate = self._repository.get(kind.stream, version=at, projector_func=kind.fold)
        if at is None and self._repository.cache:
            # The repository brings a cached aggregate up to date in place, which a frozen one cannot be.
            self._repository.cache.put(kind.stream, aggregate)
        return aggregate

    def save(self, records: Sequence[Record]) -> list[tuple[str, object]]:
        """The name and fields that the log is to get for each record.

        Raises `IllegalWriteError` unless each may follow the one before it in its aggregate.
        """
        for stream, kind in self._aggregates.items():
            aggregate = self.load(kind)
            for record in records:
                aggregate = aggregate.after(record) if record.stream == stream else aggregate
        self._events.put(records)
        pending, self._recorder.pending = self._recorder.pending, []
        return [(stored.topic, json.loads(stored.state)[1]) for stored in pending]

    @property
    def skipped(self) -> list[int]:
        """The seqs of logged records that are malformed, out of turn or from a newer version."""
        refused = (seq for kind in self._aggregates.values() for seq in self.load(kind).skipped)
        return sorted([*self._unreadable, *refused])


def _state(time: int, fields: object) -> bytes:
    return json.dumps([time, fields]).encode()
