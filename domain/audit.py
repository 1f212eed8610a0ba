"""The audit's record of one operation, and how forks are counted.

These are plain classes, so that an audit that finds nothing new starts without importing pydantic.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from dsh_ebb.domain.base.times import iso_time


class Kind(StrEnum):
    SHAKE = "shake"
    DEEP_SHAKE = "deep-shake"
    UNDO = "undo"
    RESTORE = "restore"
    PIN = "pin"
    UNPIN = "unpin"
    COMPRESS = "compress"
    CORRECT = "correct"
    FOLD = "fold"
    PRUNE = "prune"
    COMPACT = "compact"
    REPLACE = "replace"


class Actor(StrEnum):
    USER = "user"
    MODEL = "model"
    AUTO = "auto"
    HOST = "host"
    DSH_SHAKE = "dsh-shake"
    EBBING_CONTEXT = "dsh-ebbing-context"
    OTHER = "other"


class Status(StrEnum):
    SCHEDULED = "scheduled"
    EXECUTING = "executing"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"
    INHERITED = "inherited"
    """It was still open when this session was forked, so only the parent runs it."""


PENDING = frozenset({Status.SCHEDULED, Status.EXECUTING})


@dataclass(slots=True)
class AuditEntry:
    """One operation on a context. It holds ids, times, kinds and counts, and no conversation text."""

    id: str
    kind: Kind
    actor: Actor
    status: Status
    seq: int
    time_ms: int
    ended_seq: int | None = None
    ended_ms: int | None = None
    reason: str | None = None
    """What set it off, such as `line` or `command`, the tier that it wrote, or the pin's target."""
    cause: str | None = None
    """Why it failed or was cancelled."""
    messages: int = 0
    """How many it replaced."""
    tokens_freed: int = 0
    tokens_expected: int | None = None
    tools: dict[str, int] = field(default_factory=dict)
    """How many results of each tool it removed."""
    inherited: bool = False
    """It happened in a session that this one was forked from."""
    session: str = ""
    workspace: str | None = None

    @property
    def time(self) -> str:
        return iso_time(self.time_ms)

    @property
    def ended_time(self) -> str | None:
        return None if self.ended_ms is None else iso_time(self.ended_ms)

    @property
    def is_pending(self) -> bool:
        return self.status in PENDING

    def to_json(self) -> dict[str, Any]:
        return {key: getattr(self, name) for key, name in JSON_FIELDS.items()}


JSON_FIELDS = {
    **{name: name for name in ("session", "id", "kind", "status", "actor", "reason", "cause", "time")},
    "endedTime": "ended_time",
    "seq": "seq",
    "endedSeq": "ended_seq",
    "messages": "messages",
    "tokensFreed": "tokens_freed",
    "tokensExpected": "tokens_expected",
    **{name: name for name in ("tools", "inherited", "workspace")},
}
"""The exported columns in order, each with its attribute."""


def counted_once(entries: Iterable[AuditEntry]) -> list[AuditEntry]:
    """Drop the copies that forks hold. Where the original is missing, the fullest copy stands for it."""
    own, copies = list[AuditEntry](), list[AuditEntry]()
    for entry in entries:
        (copies if entry.inherited else own).append(entry)
    copies.sort(key=lambda copy: (copy.status != Status.INHERITED, copy.messages))
    orphans = {(copy.id, copy.time_ms): copy for copy in copies}
    for entry in own:
        orphans.pop((entry.id, entry.time_ms), None)
    return [*own, *orphans.values()]
