"""The audit's vocabulary, and its rule for forks. Plain classes, so that a repeat audit starts fast."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Kind(StrEnum):
    SHAKE = "shake"
    DEEP_SHAKE = "deep-shake"
    COMPRESS = "compress"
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
    """What one can ask for: a phase, or `pending` for either of the open ones."""

    PENDING = "pending"
    SCHEDULED = "scheduled"
    EXECUTING = "executing"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"
    INHERITED = "inherited"

    @property
    def phases(self) -> tuple["Status", ...]:
        return (Status.SCHEDULED, Status.EXECUTING) if self is Status.PENDING else (self,)


@dataclass(slots=True)
class AuditEntry:
    """An `Operation` as it is exported: with its workspace, and with times in ISO 8601, in UTC."""

    session: str
    id: str
    kind: str
    status: str
    actor: str
    reason: str | None
    cause: str | None
    time: str
    ended_time: str | None
    seq: int
    ended_seq: int | None
    messages: int
    tokens_freed: int
    tokens_expected: int | None
    tools: dict[str, int]
    inherited: bool
    workspace: str | None

    @property
    def is_pending(self) -> bool:
        return self.status in Status.PENDING.phases

    def to_json(self) -> dict[str, Any]:
        return {key: getattr(self, name) for name, key in JSON_KEYS.items()}


JSON_KEYS = {
    name: name.partition("_")[0] + name.partition("_")[2].title() for name in AuditEntry.__dataclass_fields__
}


def counted_once(entries: Iterable[AuditEntry]) -> list[AuditEntry]:
    """Drop the copies that forks hold. Where the original is missing, the fullest copy stands for it."""
    own, copies = list[AuditEntry](), list[AuditEntry]()
    for entry in entries:
        (copies if entry.inherited else own).append(entry)
    copies.sort(key=lambda copy: (copy.status != Status.INHERITED, copy.messages))
    orphans = {(copy.id, copy.time): copy for copy in copies}
    for entry in own:
        orphans.pop((entry.id, entry.time), None)
    return [*own, *orphans.values()]
