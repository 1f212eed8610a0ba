"""Reads one log for the audit, typing only the events that the history needs."""

from pathlib import Path

from dsh_ebb.domain.audit import JSON_KEYS, AuditEntry
from dsh_ebb.domain.log import sources
from dsh_ebb.domain.log.events import RECORD_PREFIX, parse_event
from dsh_ebb.domain.model import Json
from dsh_ebb.domain.operations import Operation
from dsh_ebb.infra.eventstore import ShakeStore
from dsh_ebb.infra.logfile import LogFile
from dsh_ebb.infra.times import iso_time
from dsh_ebb.projections.history import History

_TYPES = ("tool/call", "tool/result", "compaction/", "session/end-seed", RECORD_PREFIX)


def scan(path: Path) -> tuple[list[AuditEntry], int]:
    """The log's operations, and how many events it holds."""
    log = LogFile(path)
    header, history, events = log.header, History(), 0
    store = ShakeStore(header.id)
    with log.naming_errors():
        for row in log.rows():
            events += 1
            if _matters(row):
                event = parse_event(row)
                history.apply(event)
                store.observe(event)
    return [_entry(done, header.cwd) for done in history.operations(header.id, store.current)], events


def _matters(row: Json) -> bool:
    if str(row.get("type")).startswith(_TYPES) or row.get("surfaceOp", "append") != "append":
        return True
    match row:
        case {"type": "user/message", "data": {"source": {"kind": sources.DSH_SHAKE_CONTROL}}}:
            return True
    return False


def _entry(done: Operation, workspace: str | None) -> AuditEntry:
    ended = None if done.ended_time is None else iso_time(done.ended_time)
    fields = done.to_json()
    fields.update(time=iso_time(done.time), endedTime=ended, workspace=workspace)
    return AuditEntry(*(fields[key] for key in JSON_KEYS.values()))
