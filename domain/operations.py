"""One entry of the audit history. It holds ids, times, kinds and counts, and no conversation text."""

from dsh_ebb.domain.audit import Actor, Kind
from dsh_ebb.domain.model import Frozen
from dsh_ebb.domain.shake.aggregate import Phase

__all__ = ["Actor", "Kind", "Operation"]


class Operation(Frozen):
    session: str
    id: str
    kind: Kind
    status: Phase
    actor: Actor
    reason: str | None
    """What set it off (`line`, `overflow`, `compress`, `command`), or the tier that it wrote."""
    cause: str | None
    """Why it failed or was cancelled."""
    seq: int
    time: int
    """Epoch milliseconds."""
    ended_seq: int | None
    ended_time: int | None
    messages: int
    """How many it took off the surface."""
    tokens_freed: int
    tokens_expected: int | None
    tools: dict[str, int]
    """How many results of each tool it removed."""
    inherited: bool
    """It happened in a session that this one was forked from."""
