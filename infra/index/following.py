"""Follows a log into the index, from where its cursor stands."""

from dataclasses import replace
from pathlib import Path

from blake3 import blake3

from dsh_ebb.domain.base.errors import UnreadableLogError
from dsh_ebb.domain.conversation.events import TurnEnded
from dsh_ebb.infra.dsh.archive import file_on_disk
from dsh_ebb.infra.dsh.from_rows import RowReader
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.index.file import key_of, stamp_of
from dsh_ebb.infra.index.texts import IndexedSession, TextStore, cursor_name
from dsh_ebb.projections.said import SaidProjection

_EVENTS_PER_COMMIT = 2000
"""An interrupted run keeps what it has committed, and other processes get their turn at the lock."""
_BLOCK_BYTES = 2**20


def identify(store: TextStore, path: Path, known: IndexedSession | None) -> IndexedSession:
    """Note whose log this is now. What was indexed stays only if the log has done nothing but grow."""
    key, stamp, log = key_of(path), stamp_of(path), LogFile(path)
    try:
        with log.naming_errors():
            header = log.header
            # An older format is converted as a whole, so a longer file can give other rows at the same seqs.
            has_grown = known and not header.is_older and known.checksum == _checksum(path, known.size)
    except UnreadableLogError:
        session, has_grown = IndexedSession("", None, 0, stamp, is_unreadable=True), False
    else:
        session = IndexedSession(header.id, header.cwd, header.created_at, stamp)
    if known and has_grown:
        session = replace(
            session, size=known.size, checksum=known.checksum, turn=known.turn, is_damaged=known.is_damaged
        )
    elif known:
        store.forget([key])
    store.note(key, session)
    return session


def follow(store: TextStore, path: Path, session: IndexedSession) -> None:
    """The cursor rests only between turns, so an open turn is read again next time, and stored once."""
    key, log = key_of(path), LogFile(path)
    start = end = store.recorder.max_tracking_id(cursor_name(key)) or 0
    with log.naming_errors():
        size = file_on_disk(path).stat().st_size
        session = replace(session, size=size, checksum=_checksum(path, size))
        reader = RowReader(log.header, log.damage)
        said = SaidProjection(session.workspace or "", session.turn)
    for row in log.rows(since=start):
        with log.naming_errors():
            event = reader.read(row)
        said.apply(event)
        if isinstance(event, TurnEnded):
            session, end = _noting_damage(replace(session, turn=said.turn), log), event.seq + 1
            if end - start >= _EVENTS_PER_COMMIT:
                if not store.add(key, session, said.texts(), start, end):
                    return
                said.release()
                start, said = end, SaidProjection(session.workspace or "", session.turn)
    store.add(key, _noting_damage(replace(session, is_complete=True), log), said.texts(), start, end)
    said.release()


def _noting_damage(session: IndexedSession, log: LogFile) -> IndexedSession:
    return replace(session, is_damaged=True) if log.damage else session


def _checksum(path: Path, size: int) -> str:
    hasher = blake3()
    with file_on_disk(path).open("rb") as file:
        while size and (block := file.read(min(size, _BLOCK_BYTES))):
            hasher.update(block)
            size -= len(block)
    return hasher.hexdigest(16)
