"""The audit's part of the index: each log's operations. It holds no conversation text."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

from blake3 import blake3
from eventsourcing.persistence import Tracking

from dsh_ebb.domain.audit import Actor, AuditEntry, Kind, Status
from dsh_ebb.infra.dsh.archive import stamp_of
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.infra.index.file import IndexFile, IndexUnusableError, Recorder, key_of
lazy from dsh_ebb.infra.index.texts import TextStore

_values = attrgetter(*AuditEntry.__slots__)


@dataclass(frozen=True, slots=True)
class Reading:
    """What a log held when it had this stamp."""

    log: Path
    stamp: str
    entries: list[AuditEntry]
    events: int


class AuditIndex:
    """No method fails, and none holds a lock for longer than its call."""

    def __init__(self, home: Home) -> None:
        self._file = IndexFile(home)
        self.path = self._file.path

    def load(self, logs: Sequence[Path]) -> dict[Path, list[AuditEntry]]:
        """The entries of those logs that have not changed. Any log that is not named is forgotten."""
        rows = {}
        with suppress(IndexUnusableError):
            rows = self._file.use(partial(_select_and_forget_others, set(map(key_of, logs))))
        known = {}
        for log in logs:
            checksum, entries = rows.get(key_of(log), (None, None))
            if isinstance(entries, bytes) and checksum == _checksum(stamp_of(log), entries):
                known[log] = [_entry(*values) for values in json.loads(entries)]
        return known

    def save(self, readings: Sequence[Reading]) -> None:
        with suppress(IndexUnusableError):
            self._file.use(partial(_insert, readings))


def _select_and_forget_others(keys: set[str], recorder: Recorder) -> dict[str, tuple[object, object]]:
    with recorder.datastore.transaction(commit=False) as cursor:
        cursor.execute("SELECT log, checksum, entries FROM logs")
        rows = {log: (checksum, entries) for log, checksum, entries in cursor.fetchall()}
        cursor.execute("SELECT log FROM sessions")
        with_text = {log for (log,) in cursor.fetchall()}
    with recorder.datastore.transaction(commit=True) as cursor:
        for key in rows.keys() - keys:
            cursor.execute("DELETE FROM logs WHERE log = ?", (key,))
            recorder.rewind(cursor, key)
    if gone := with_text - keys:
        TextStore(recorder).forget(gone)
    return rows


def _insert(readings: Sequence[Reading], recorder: Recorder) -> None:
    """A cursor goes back only if the log did, never because a slower audit read it earlier."""
    with recorder.datastore.transaction(commit=True) as cursor:
        for reading in readings:
            key = key_of(reading.log)
            tracking = Tracking(key, reading.events)
            if not recorder.advance(cursor, tracking):
                if stamp_of(reading.log) != reading.stamp:
                    continue
                recorder.rewind(cursor, key)
                recorder.advance(cursor, tracking)
            entries = json.dumps(list(map(_values, reading.entries))).encode()
            cursor.execute(
                "REPLACE INTO logs VALUES (?, ?, ?)", (key, _checksum(reading.stamp, entries), entries)
            )


def _entry(entry_id: str, kind: str, actor: str, status: str, *rest: Any) -> AuditEntry:
    return AuditEntry(entry_id, Kind(kind), Actor(actor), Status(status), *rest)


def _checksum(stamp: str, entries: bytes) -> bytes:
    """It fails to match if the log has changed or the row is damaged, which SQLite would not notice."""
    return blake3(stamp.encode() + entries).digest(16)
