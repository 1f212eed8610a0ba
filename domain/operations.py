"""One entry of the audit history. It holds ids, times, kinds and counts, and no conversation text."""

from enum import StrEnum

from dsh_ebb.domain.model import Frozen
from dsh_ebb.domain.shake.aggregate import Phase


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
