"""The audit index: each log's operations and a tracking cursor, in SQLite in the user's cache folder.

It is only a cache. Whatever goes wrong with it, the answer is to read the logs again.
"""

import json
import os
import sqlite3
from collections.abc import Callable, Collection, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar

from blake3 import blake3
from eventsourcing.persistence import PersistenceError
from eventsourcing.sqlite import SQLiteCursor, SQLiteDatastore, SQLiteTrackingRecorder
from platformdirs import user_cache_path

from dsh_ebb.domain.audit import Actor, AuditEntry, Kind, Status
from dsh_ebb.infra.dsh.home import Home

CACHE_VARIABLE = "DSH_EBB_CACHE"
VERSION = 4
"""Raise it when the tables change, or what the history makes of a log."""

_T = TypeVar("_T")
_FAULTS = (OSError, sqlite3.Error, PersistenceError)
_values = attrgetter(*AuditEntry.__slots__)


@dataclass(frozen=True, slots=True)
class Reading:
    """What a log held when it had this stamp."""

    log: Path
    stamp: str
    entries: list[AuditEntry]
    events: int


def stamp_of(log: Path) -> str:
    """It changes when the log is appended to, truncated, edited or replaced. Take it before reading."""
    try:
        stat = log.stat()
    except OSError:
        return ""
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_ino}"


class AuditIndex:
    """One home's index. No method fails, and none holds a lock for longer than its call."""

    def __init__(self, home: Home) -> None:
        name = blake3(os.fsencode(home.path.resolve())).hexdigest(8)
        folder = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("dsh-ebb", appauthor=False))
        self.path = folder.absolute() / f"audit-v{VERSION}-{name}.sqlite"

    def load(self, logs: Sequence[Path]) -> dict[Path, list[AuditEntry]]:
        """The entries of those logs that have not changed. Any log that is not named is forgotten."""
        rows = self._attempt(_Recorder.select_logs) or {}
        known = {}
        for log in logs:
            if row := rows.pop(_key(log), None):
                checksum, entries = row
                if isinstance(entries, bytes) and checksum == _checksum(stamp_of(log), entries):
                    known[log] = [_entry(*values) for values in json.loads(entries)]
        if rows:
            self._attempt(lambda recorder: recorder.delete_logs(rows))
        return known

    def save(self, readings: Sequence[Reading]) -> None:
        self._attempt(lambda recorder: recorder.insert_readings(readings))

    def _attempt(self, action: Callable[["_Recorder"], _T]) -> _T | None:
        try:
            return self._run(action)
        except _FAULTS as error:
            if _is_busy(error):
                return None
        with suppress(*_FAULTS):
            for suffix in ("-wal", "-shm", ""):
                self.path.with_name(self.path.name + suffix).unlink(missing_ok=True)
            return self._run(action)
        return None

    def _run(self, action: Callable[["_Recorder"], _T]) -> _T:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path.touch(mode=0o600)  # SQLite gives its side files the same mode.
        with closing(SQLiteDatastore(self.path.as_uri())) as datastore:
            recorder = _Recorder(datastore)
            recorder.create_table()
            return action(recorder)


class _Recorder(SQLiteTrackingRecorder):
    """A log's cursor counts the events behind its entries, and moves in the same transaction as they do."""

    def construct_create_table_statements(self) -> list[str]:
        logs = "CREATE TABLE IF NOT EXISTS logs (log TEXT PRIMARY KEY, checksum BLOB, entries BLOB)"
        return [*super().construct_create_table_statements(), logs]

    def create_table(self) -> None:
        """Without the library's migration step, which fails when two processes begin at once."""
        with self.datastore.transaction(commit=True) as cursor:
            for statement in self.create_table_statements:
                cursor.execute(statement)

    def select_logs(self) -> dict[str, tuple[object, object]]:
        with self.datastore.transaction(commit=False) as cursor:
            cursor.execute("SELECT log, checksum, entries FROM logs")
            return {log: (checksum, entries) for log, checksum, entries in cursor.fetchall()}

    def delete_logs(self, keys: Collection[str]) -> None:
        with self.datastore.transaction(commit=True) as cursor:
            for key in keys:
                self._delete(cursor, key)

    def insert_readings(self, readings: Sequence[Reading]) -> None:
        with self.datastore.transaction(commit=True) as cursor:
            for reading in readings:
                key = _key(reading.log)
                if self._move_cursor(cursor, key, reading):
                    entries = json.dumps(list(map(_values, reading.entries))).encode()
                    row = key, _checksum(reading.stamp, entries), entries
                    cursor.execute("REPLACE INTO logs VALUES (?, ?, ?)", row)

    def _move_cursor(self, cursor: SQLiteCursor, key: str, reading: Reading) -> bool:
        """A cursor goes back only if the log did, never because a slower audit read it earlier."""
        # The library's `insert_tracking` would commit by itself, so its statement runs in our transaction.
        tracking = {"application_name": key, "notification_id": reading.events}
        cursor.execute(self.insert_tracking_statement, tracking)
        if cursor.fetchone() is None:
            if stamp_of(reading.log) != reading.stamp:
                return False
            self._delete(cursor, key)
            return self._move_cursor(cursor, key, reading)
        return True

    def _delete(self, cursor: SQLiteCursor, key: str) -> None:
        cursor.execute("DELETE FROM logs WHERE log = ?", (key,))
        cursor.execute("DELETE FROM tracking WHERE application_name = ?", (key,))


def _entry(entry_id: str, kind: str, actor: str, status: str, *rest: Any) -> AuditEntry:
    return AuditEntry(entry_id, Kind(kind), Actor(actor), Status(status), *rest)


def _key(log: Path) -> str:
    """The workspace's folder and the session's. In ASCII, as SQLite refuses a lone surrogate."""
    return json.dumps("/".join(log.parts[-3:-1]))


def _checksum(stamp: str, entries: bytes) -> bytes:
    """It fails to match if the log has changed or the row is damaged, which SQLite would not notice."""
    return blake3(stamp.encode() + entries).digest(16)


def _is_busy(error: BaseException) -> bool:
    name = getattr(error.__cause__ or error, "sqlite_errorname", "")
    return name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED"))
