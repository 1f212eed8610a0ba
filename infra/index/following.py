"""Follows a log into the index, from where its cursor stands."""

import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from blake3 import blake3

from dsh_ebb.domain.base.errors import UnreadableLogError
from dsh_ebb.domain.conversation.events import TurnEnded
from dsh_ebb.infra.dsh.archive import open_log, stamp_of
from dsh_ebb.infra.dsh.from_rows import RowReader
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.index.file import key_of
from dsh_ebb.infra.index.texts import IndexedSession, Revision, TextStore, cursor_name
from dsh_ebb.projections.said import SaidProjection

_EVENTS_PER_COMMIT = 2000
"""An interrupted run keeps what it has committed, and other processes get their turn at the lock."""
_BLOCK_BYTES = 2**20


def identify(store: TextStore, paths: Iterable[Path]) -> None:
    """Note whose logs these are now. What was indexed stays only if a log has done nothing but grow."""
    revisions = []
    for path in paths:
        known, stamp = store.session(key := key_of(path)), stamp_of(path)
        if not known or known.stamp != stamp:
            revisions.append(Revision(key, known, _identity(LogFile(path), stamp, known)))
    store.revise(revisions)  # All at once, since erasing any text rewrites the index.


def follow(store: TextStore, path: Path) -> None:
    """To its end. If another process moves the cursor meanwhile, this one goes on from there."""
    while True:
        identify(store, [path])
        session = store.session(key_of(path))
        if not session or session.is_complete or _follow_from_cursor(store, path, session):
            return


def _identity(log: LogFile, stamp: str, known: IndexedSession | None) -> IndexedSession:
    """It keeps the checksum of what is indexed, if that still holds."""
    try:
        header = log.header
        # An older format is converted as a whole, so a longer file can give other rows at the same seqs.
        if known and (known.size, known.checksum) == _measure(log, None if header.is_older else known.size):
            return replace(known, stamp=stamp, is_complete=False, is_unreadable=False)
    except UnreadableLogError:
        return IndexedSession("", None, 0, stamp, is_unreadable=True)
    return IndexedSession(header.id, header.cwd, header.created_at, stamp)


def _follow_from_cursor(store: TextStore, path: Path, session: IndexedSession) -> bool:
    """The cursor rests only between turns, so an open turn is read again next time, and stored once."""
    key, log = key_of(path), LogFile(path)
    start = end = store.recorder.max_tracking_id(cursor_name(key)) or 0
    size, checksum = _measure(log, None)
    session = replace(session, size=size, checksum=checksum)
    reader, said = RowReader(log.header, log.damage), SaidProjection(session.workspace or "", session.turn)
    for row in log.rows(since=start):
        with log.naming_errors():
            event = reader.read(row)
        said.apply(event)
        if isinstance(event, TurnEnded):
            session, end = _noting_damage(replace(session, turn=said.turn), log), event.seq + 1
            if end - start >= _EVENTS_PER_COMMIT:
                if not _commit(store, key, session, said, start, end):
                    return False
                start, said = end, SaidProjection(session.workspace or "", session.turn)
    return _commit(store, key, _noting_damage(replace(session, is_complete=True), log), said, start, end)


def _commit(
    store: TextStore, key: str, session: IndexedSession, said: SaidProjection, start: int, end: int
) -> bool:
    is_added = store.add(key, session, said.texts(), start, end)
    said.release()
    return is_added


def _noting_damage(session: IndexedSession, log: LogFile) -> IndexedSession:
    return replace(session, is_damaged=True) if log.damage else session


def _measure(log: LogFile, most: int | None) -> tuple[int, str]:
    """The size and checksum of the log, or of its first bytes."""
    hasher, size, end = blake3(), 0, sys.maxsize if most is None else most
    with log.naming_errors(), open_log(log.path) as file:
        while block := file.read(min(end - size, _BLOCK_BYTES)):
            hasher.update(block)
            size += len(block)
    return size, hasher.hexdigest(16)
