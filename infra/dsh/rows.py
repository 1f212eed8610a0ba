"""The shapes of DSH's rows, with only the fields that we read, and the names that DSH gives things.

These are typed dictionaries because pydantic checks them three times as fast as it builds models.
"""

from typing import Any, Literal, NotRequired, TypedDict

from pydantic import NonNegativeInt

from dsh_ebb.domain.base.frozen import Frozen, Json
from dsh_ebb.domain.conversation.nodes import Role

LOG_FORMAT = 4
"""The format of DSH's log that we can write to."""
RECORD_PREFIX = "plugin:dsh-ebb/"
ID_PREFIX = "ebb-"
"""Of our summaries, and of the messages that we put in the place of others."""
CORRECTION_ID_PREFIX = f"{ID_PREFIX}correction-"
"""Of a summary that the user corrected."""
NOTICE_ID_PREFIX = "dsh-ebb-status-"
"""Of our reminders and notices, so that they are known wherever they turn up."""

# The kinds of source that we write.
CHECKPOINT = "compact-checkpoint"
EXCERPT = "dsh-ebb-excerpt"
RESTORED = "dsh-ebb-restored"
CALL_NOTE = "dsh-ebb-note"
PLUGIN_STATUS = "cordis-host-runner"
"""The web app shows this kind as plugin status, not as the user's words."""

MESSAGE_TYPES = ("system/message", "developer/message", "user/message", "assistant/message", "tool/result")


class Header(Frozen):
    """The first line of a log."""

    version: NonNegativeInt = LOG_FORMAT
    id: str = ""
    created_at: int = 0
    cwd: str | None = None
    parent_session: str | None = None
    is_seeded: bool = False
    origin: str | None = None
    delegation_depth: int = 0

    @property
    def is_older(self) -> bool:
        return self.version < LOG_FORMAT

    @property
    def is_subagent(self) -> bool:
        return self.origin == "subagent"


class Envelope(TypedDict):
    type: str
    seq: int
    time: NotRequired[int]


class Row[Data](Envelope):
    data: Data


class Replace(TypedDict):
    op: Literal["replace"]
    startSeq: int
    endSeq: int


class MessageRow[Data](Envelope):
    # Not inherited from `Row`: pydantic leaves a parent's type parameter unchecked.
    data: Data
    surfaceOp: Literal["append"] | Replace
    sourceEventSeqs: NotRequired[list[int | tuple[int, int]]]


class Message(TypedDict):
    id: NotRequired[str]
    role: Role
    content: list[Json]
    source: Json
    toolCallId: NotRequired[str]
    isError: NotRequired[bool]


class Usage(TypedDict, total=False):
    inputTokens: int
    outputTokens: int
    cacheReadTokens: int
    cacheWriteTokens: int


class MessageData(TypedDict):
    message: Message
    usage: NotRequired[Usage | None]


class TurnStart(TypedDict):
    turn: int


class EndReason(TypedDict, total=False):
    kind: str


class TurnEnd(TypedDict, total=False):
    reason: EndReason


class StepStart(TypedDict):
    step: int


class NestedCall(TypedDict):
    name: str
    isError: NotRequired[bool]
    rootCallId: NotRequired[str]
    arguments: NotRequired[Any]
    content: NotRequired[list[Json]]


class RequestConfig(TypedDict, total=False):
    provider: str
    model: str
    maxTokens: int | None


class Selection(TypedDict, total=False):
    provider: str
    model: str


class RequestSettings(TypedDict, total=False):
    config: RequestConfig
    tools: list[Json]


class RequestHeader(TypedDict, total=False):
    header: RequestSettings


class RequestContext(TypedDict, total=False):
    contextWindow: int | None


class Transaction(TypedDict):
    compactionId: str
    turn: int | None
    sourceCommandId: NotRequired[str | None]
    error: NotRequired[Any]


class Range(TypedDict):
    start: int
    end: int


class Shadowed(TypedDict):
    shadowedRange: Range
    shadowedSeqs: list[int]
    shadowedTokenCount: int
    compactionId: NotRequired[str | None]
    summary: NotRequired[Any]


class SeedEnd(TypedDict, total=False):
    inherited: bool


class Splice(TypedDict):
    target: str
    start: int
    removedCount: NotRequired[int]
    inserted: list[Json]
    outcome: NotRequired[str | None]


class OffloadTarget(TypedDict):
    seq: int
    imageIndexes: list[int]


class Offload(TypedDict):
    targets: list[OffloadTarget]
