"""The index as a file: SQLite in the user's cache folder, which only the user can read.

It is only a cache. Whatever goes wrong with it, the answer is to delete it and read the logs again.
"""

import json
import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from blake3 import blake3
from eventsourcing.persistence import PersistenceError, Tracking
from eventsourcing.sqlite import SQLiteCursor, SQLiteDatastore, SQLiteTrackingRecorder
from platformdirs import user_cache_path

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.infra.dsh.archive import file_on_disk
from dsh_ebb.infra.dsh.home import Home

CACHE_VARIABLE = "DSH_EBB_CACHE"
VERSION = 6
"""Raise it when the tables change, or what the projections make of a log."""

_FAULTS = (OSError, sqlite3.Error, PersistenceError)
_JOURNAL_SECONDS = 2
_PRAGMAS = [
    "PRAGMA secure_delete = ON",  # What is deleted must not stay behind in a free page.
    "PRAGMA synchronous = NORMAL",  # A cache can afford to lose its last commits to a power cut.
]
_TABLES = [
    "TABLE IF NOT EXISTS home (path BLOB)",
    "TABLE IF NOT EXISTS logs (log TEXT PRIMARY KEY, checksum BLOB, entries BLOB)",
    "TABLE IF NOT EXISTS sessions (log TEXT PRIMARY KEY, state TEXT)",
    "TABLE IF NOT EXISTS texts (id INTEGER PRIMARY KEY AUTOINCREMENT, ref TEXT, place TEXT, time INTEGER, "
    "facts TEXT, data BLOB, UNIQUE (ref, place))",
    "INDEX IF NOT EXISTS texts_by_place ON texts (place, time)",
    "TABLE IF NOT EXISTS holdings (text INTEGER, log TEXT, PRIMARY KEY (text, log)) WITHOUT ROWID",
    "INDEX IF NOT EXISTS holdings_by_log ON holdings (log)",
    "TABLE IF NOT EXISTS chunks (id INTEGER PRIMARY KEY AUTOINCREMENT, text INTEGER, number INTEGER, "
    "length INTEGER, time INTEGER)",
    "INDEX IF NOT EXISTS chunks_by_text ON chunks (text)",
    "TABLE IF NOT EXISTS tools (name TEXT, place TEXT, PRIMARY KEY (name, place)) WITHOUT ROWID",
    "VIRTUAL TABLE IF NOT EXISTS words USING fts5 (said, content='', tokenize='ascii')",
]


@dataclass
class IndexUnusableError(RefusedError):
    path: Path
    cause: BaseException


class Recorder(SQLiteTrackingRecorder):
    """Each projection of a log has a cursor, which moves in the same transaction as its rows."""

    def construct_create_table_statements(self) -> list[str]:
        return [*super().construct_create_table_statements(), *(f"CREATE {table}" for table in _TABLES)]

    def create_table(self) -> None:
        """Without the library's migration step, which fails when two processes begin at once."""
        with self.datastore.get_connection(commit=True) as connection:
            for statement in (*_PRAGMAS, *self.create_table_statements):
                connection.cursor().execute(statement)

    def advance(self, cursor: SQLiteCursor, tracking: Tracking) -> bool:
        """Say whether the cursor moved. The library's `insert_tracking` would commit by itself."""
        values = {"application_name": tracking.application_name, "notification_id": tracking.notification_id}
        cursor.execute(self.insert_tracking_statement, values)
        return cursor.fetchone() is not None

    def rewind(self, cursor: SQLiteCursor, name: str) -> None:
        cursor.execute("DELETE FROM tracking WHERE application_name = ?", (name,))


class IndexFile:
    def __init__(self, home: Home) -> None:
        self._sessions = home.sessions.resolve()
        self._name = blake3(os.fsencode(self._sessions)).hexdigest(8)
        folder = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("dsh-ebb", appauthor=False))
        self.path = folder.absolute() / f"index-v{VERSION}-{self._name}.sqlite"

    def use[T](self, action: Callable[[Recorder], T], patience_seconds: int | None = None) -> T:
        """Run the action and, if the file turns out to be damaged, run it again on a new one."""
        try:
            try:
                return self._run(action, patience_seconds)
            except _FAULTS as error:
                if _is_no_damage(error):
                    raise
                self._delete(f"{self.path.name}*")
                return self._run(action, patience_seconds)
        except _FAULTS as error:
            raise IndexUnusableError(self.path, error) from None

    def _run[T](self, action: Callable[[Recorder], T], patience_seconds: int | None) -> T:
        if is_new := not self.path.exists():
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)  # SQLite gives its side files the same mode.
            for older in range(VERSION):
                self._delete(f"index-v{older}-{self._name}.*")  # It may hold text of deleted sessions.
            for orphan in filter(
                _has_lost_its_home, set(self.path.parent.glob("index-v*.sqlite")) - {self.path}
            ):
                self._delete(f"{orphan.name}*")
        _set_journal_mode(self.path)
        with closing(SQLiteDatastore(str(self.path), lock_timeout=patience_seconds)) as datastore:
            recorder = Recorder(datastore)
            recorder.create_table()
            if is_new:
                with datastore.transaction(commit=True) as cursor:
                    cursor.execute(
                        "INSERT INTO home VALUES (?)", (os.fsencode(file_on_disk(self._sessions)),)
                    )
            return action(recorder)

    def _delete(self, pattern: str) -> None:
        for file in self.path.parent.glob(pattern):
            with suppress(OSError):
                file.unlink()


def key_of(log: Path) -> str:
    """The workspace's folder and the session's. In ASCII, as SQLite refuses a lone surrogate."""
    return json.dumps("/".join(log.parts[-3:-1]))


def _set_journal_mode(index: Path) -> None:
    """The library would, but fail if another process did so at once, since SQLite waits for no lock here."""
    deadline = time.monotonic() + _JOURNAL_SECONDS
    with closing(sqlite3.connect(index, timeout=0)) as connection:
        while time.monotonic() < deadline:
            try:
                connection.execute("PRAGMA journal_mode = WAL")
            except sqlite3.OperationalError as error:
                if not _is_no_damage(error):
                    raise
                time.sleep(0.01)
            else:
                return


def _has_lost_its_home(index: Path) -> bool:
    """Once a home is moved or deleted, nothing would ever erase the text in its index."""
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"{index.as_uri()}?mode=rw", timeout=0, uri=True)) as connection,
    ):
        return any(
            not Path(os.fsdecode(path)).exists() for (path,) in connection.execute("SELECT * FROM home")
        )
    return False


def _is_no_damage(error: BaseException) -> bool:
    name = getattr(error.__cause__ or error, "sqlite_errorname", "")
    return name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_FULL"))
