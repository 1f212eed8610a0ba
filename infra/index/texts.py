"""The search's part of the index: what each session said, compressed, and the words of each chunk.

A text is stored once for each workspace, however many forks hold it.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass
from typing import Any, NamedTuple

import zstandard
from blake3 import blake3
from eventsourcing.persistence import Tracking
from eventsourcing.sqlite import SQLiteCursor

from dsh_ebb.domain.base.text import character_start
from dsh_ebb.domain.base.times import within_the_calendar
from dsh_ebb.domain.recall.index_words import IndexWords
from dsh_ebb.domain.recall.ranking import Chunk, chunks_of
from dsh_ebb.domain.recall.searchable import Elsewhere, Searchable
from dsh_ebb.infra.index.file import Recorder

OVERLAP_BYTES = 200
"""A chunk that ends inside a line is filed under the next words too, so no phrase this long is cut in two."""


@dataclass(frozen=True, slots=True)
class IndexedSession:
    id: str
    workspace: str | None
    created_at: int
    stamp: str
    """Of the log, when these facts were read from it."""
    is_complete: bool = False
    """All that the log then held is indexed."""
    is_unreadable: bool = False
    size: int = 0
    checksum: str = ""
    """Of the log's first `size` bytes. While it holds, the log has only grown."""
    turn: int = 0
    """The last one before the cursor."""
    is_damaged: bool = False


class Revision(NamedTuple):
    """If the checksum changes, what was indexed of the log is erased."""

    key: str
    before: IndexedSession | None
    after: IndexedSession


@dataclass(frozen=True, eq=False)
class IndexedText:
    """`Searchable` explains the fields."""

    ref: str
    data: bytes
    elsewhere: Elsewhere | None
    kind: str
    tool: str
    about: str
    description: str
    has_failed: bool
    turns: tuple[int, int]
    logged_call: None = None
    stale: None = None
    is_pruned: bool = False
    message_id: str = ""

    @property
    def age(self) -> tuple[int, ...]:
        return 1, -self.elsewhere.time_ms if self.elsewhere else 0


def place_of(workspace: str | None) -> str:
    """The word that files a chunk under its workspace. No text has a word that begins like this."""
    return "§" + blake3(json.dumps(workspace).encode()).hexdigest(16)


def cursor_name(key: str) -> str:
    return f"texts of {key}"


class TextStore:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder, self.words = recorder, IndexWords()
        self._compress = zstandard.ZstdCompressor(level=1, write_checksum=True).compress
        self._decompress = zstandard.ZstdDecompressor().decompress

    def select(self, statement: str, *values: object) -> list[Any]:
        with self.recorder.datastore.transaction(commit=False) as cursor:
            cursor.execute(statement, values)
            return list(cursor.fetchall())

    def sessions(self) -> dict[str, IndexedSession]:
        """By the key of their logs."""
        return {key: IndexedSession(*_parsed(state)) for key, state in self.select("SELECT * FROM sessions")}

    def session(self, key: str) -> IndexedSession | None:
        with self.recorder.datastore.transaction(commit=False) as cursor:
            return _session(cursor, key)

    def decode(self, ref: str, facts: str, data: bytes, elsewhere: Elsewhere | None) -> IndexedText:
        try:
            return IndexedText(ref, self._decompress(data), elsewhere, *_parsed(facts))
        except zstandard.ZstdError as error:
            raise sqlite3.DatabaseError(error) from None

    def revise(self, revisions: Iterable[Revision]) -> None:
        """One is dropped if another process has revised or indexed that log since it was looked at."""
        with self.recorder.datastore.transaction(commit=True) as cursor:
            due = [r for r in revisions if self._locked(cursor, r.key) == r.before]
            self._forget(cursor, [r.key for r in due if r.before and r.before.checksum != r.after.checksum])
            for key, _, after in due:
                _save(cursor, key, after)

    def add(
        self, key: str, session: IndexedSession, texts: Iterable[tuple[Searchable, int]], start: int, end: int
    ) -> bool:
        """Add the texts and move the cursor from `start` to `end`, unless another process has moved it."""
        name, place = cursor_name(key), place_of(session.workspace)
        with self.recorder.datastore.transaction(commit=True) as cursor:
            self._locked(cursor, key)
            cursor.execute(self.recorder.select_max_tracking_id_statement, (name,))
            if cursor.fetchone()[0] != start:
                return False
            self.recorder.advance(cursor, Tracking(name, end))
            _save(cursor, key, session)
            for text, time in texts:
                text_id = self._stored(cursor, text, place, within_the_calendar(time))
                cursor.execute("INSERT OR IGNORE INTO holdings VALUES (?, ?)", (text_id, key))
        return True

    def forget(self, keys: Iterable[str]) -> None:
        """Leave no trace of the texts that only these logs held."""
        with self.recorder.datastore.transaction(commit=True) as cursor:
            self._forget(cursor, keys)

    def _locked(self, cursor: SQLiteCursor, key: str) -> IndexedSession | None:
        self.recorder.advance(cursor, Tracking(cursor_name(key), 0))  # This write takes the lock.
        return _session(cursor, key)

    def _forget(self, cursor: SQLiteCursor, keys: Iterable[str]) -> None:
        has_dropped = False
        for key in keys:
            self.recorder.rewind(cursor, cursor_name(key))
            cursor.execute("DELETE FROM sessions WHERE log = ?", (key,))
            cursor.execute("DELETE FROM holdings WHERE log = ? RETURNING text", (key,))
            for (text_id,) in cursor.fetchall():
                has_dropped |= self._drop_unless_held(cursor, text_id)
        if has_dropped:
            cursor.execute(
                "DELETE FROM tools WHERE NOT EXISTS "
                "(SELECT 1 FROM texts WHERE place = tools.place AND facts -> 1 = tools.name)"
            )
            # FTS5 only marks words as deleted until it rewrites them all.
            cursor.execute("INSERT INTO words (words) VALUES ('optimize')")

    def _stored(self, cursor: SQLiteCursor, text: Searchable, place: str, time: int) -> int:
        ref = text.ref
        cursor.execute("SELECT id FROM texts WHERE ref = ? AND place = ?", (ref, place))
        if known := cursor.fetchone():
            return int(known[0])
        facts = json.dumps([text.kind, text.tool, text.about, text.description, text.has_failed, text.turns])
        cursor.execute(
            "INSERT INTO texts VALUES (NULL, ?, ?, ?, ?, ?)",
            (ref, place, time, facts, self._compress(text.data)),
        )
        text_id = int(cursor.lastrowid)
        cursor.execute("INSERT OR IGNORE INTO tools VALUES (?, ?)", (json.dumps(text.tool), place))
        for number, (chunk, words) in enumerate(self._filed(text, place)):
            cursor.execute(
                "INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?)",
                (text_id, number, chunk.end - chunk.start, time),
            )
            cursor.execute("INSERT INTO words (rowid, said) VALUES (?, ?)", (cursor.lastrowid, words))
        return text_id

    def _drop_unless_held(self, cursor: SQLiteCursor, text_id: int) -> bool:
        cursor.execute("SELECT 1 FROM holdings WHERE text = ?", (text_id,))
        if cursor.fetchone():
            return False
        cursor.execute("DELETE FROM texts WHERE id = ? RETURNING ref, facts, data, place", (text_id,))
        [(ref, facts, data, place)] = cursor.fetchall()
        cursor.execute("DELETE FROM chunks WHERE text = ? RETURNING id", (text_id,))
        chunk_ids, filed = (
            sorted(row[0] for row in cursor.fetchall()),
            self._filed(self.decode(ref, facts, data, None), place),
        )
        for chunk_id, (_, words) in zip(chunk_ids, filed, strict=False):
            cursor.execute(
                "INSERT INTO words (words, rowid, said) VALUES ('delete', ?, ?)", (chunk_id, words)
            )
        return True

    def _filed(self, text: Searchable, place: str) -> Iterator[tuple[Chunk, str]]:
        data = text.data
        for chunk in chunks_of(text):
            end = (
                chunk.end
                if data[chunk.end - 1] == ord("\n")
                else character_start(data, chunk.end + OVERLAP_BYTES)
            )
            yield chunk, f"{self.words.of(chunk.heading + data[chunk.start : end])} {place}"


def _session(cursor: SQLiteCursor, key: str) -> IndexedSession | None:
    cursor.execute("SELECT state FROM sessions WHERE log = ?", (key,))
    return IndexedSession(*_parsed(rows[0][0])) if (rows := cursor.fetchall()) else None


def _save(cursor: SQLiteCursor, key: str, session: IndexedSession) -> None:
    cursor.execute("REPLACE INTO sessions VALUES (?, ?)", (key, json.dumps(astuple(session))))


def _parsed(column: str) -> Any:
    try:
        return json.loads(column)
    except ValueError as error:
        raise sqlite3.DatabaseError(error) from None
