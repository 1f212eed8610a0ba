"""An entry in one session's history."""

from dataclasses import asdict

from dsh_ebb.domain.audit import Actor, AuditEntry, Kind, Status
from dsh_ebb.domain.base.frozen import Frozen


class Operation(Frozen):
    """An `AuditEntry` as a typed model, with its times in epoch milliseconds like a session's other times."""

    session: str
    id: str
    kind: Kind
    status: Status
    actor: Actor
    reason: str | None
    cause: str | None
    seq: int
    time: int
    ended_seq: int | None
    ended_time: int | None
    messages: int
    tokens_freed: int
    tokens_expected: int | None
    tools: dict[str, int]
    inherited: bool
    workspace: str | None

    @classmethod
    def of(cls, entry: AuditEntry) -> Operation:
        return cls.model_validate(asdict(entry) | {"time": entry.time_ms, "ended_time": entry.ended_ms})
