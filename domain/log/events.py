"""The host's events, typed. Each model names only the fields that we read."""

from enum import StrEnum
from typing import Annotated, Any, Literal

from pydantic import AliasPath, Field, ValidationError

from dsh_ebb.domain.errors import UnreadableLogError
from dsh_ebb.domain.model import Frozen, Json, describe_faults

RECORD_PREFIX = "plugin:dsh-ebb/"


def _data(*path: str, **options: Any) -> Any:
    return Field(validation_alias=AliasPath("data", *path), **options)


class Role(StrEnum):
    SYSTEM = "system"
    DEVELOPER = "developer"
    USER = "user"
    ASSISTANT = "assistant"
    TOOL = "tool"


class TextBlock(Frozen):
    type: Literal["text", "reasoning"]
    text: str


class CallBlock(Frozen):
    type: Literal["tool-call"]
    id: str
    name: str
    arguments: str


Block = Annotated[TextBlock | CallBlock | Json, Field(union_mode="left_to_right")]
"""Any other block, such as an image, stays as it was logged."""


class Message(Frozen):
    id: str = ""
    role: Role
    content: list[Block]
    source: Json
    tool_call_id: str = ""
    is_error: bool = False

    @property
    def source_kind(self) -> str:
        return str(self.source.get("kind", ""))


class Usage(Frozen):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    @property
    def total(self) -> int:
        return self.input_tokens + self.output_tokens + self.cache_read_tokens + self.cache_write_tokens


class Replace(Frozen):
    """Inclusive ends, by position on the surface: `start_seq` may exceed `end_seq`."""

    op: Literal["replace"]
    start_seq: int
    end_seq: int


class Event(Frozen):
    type: str
    seq: int
    time: int = 0
    """Epoch milliseconds."""


class OtherEvent(Event):
    ignorable: bool = False


class MessageLogged(Event):
    message: Message = _data("message")
    surface_op: Literal["append"] | Replace
    source_event_seqs: tuple[int | tuple[int, int], ...] = ()
    """On disk, a pair stands for an inclusive run."""
    usage: Usage | None = _data("usage", default=None)

    @property
    def replaces(self) -> Replace | None:
        return None if isinstance(self.surface_op, str) else self.surface_op


class UserMessageLogged(MessageLogged):
    message: Message = _data()


class TurnStarted(Event):
    turn: int = _data("turn")


class TurnEnded(Event):
    reason: str = _data("reason", "kind", default="")


class StepStarted(Event):
    step: int = _data("step")


class StepEnded(Event):
    pass


class ToolCalled(Event):
    call_id: str = _data("callId")
    name: str = _data("name")


class NestedToolSettled(Event):
    """A tool that the model called from inside `run_code`."""

    name: str = _data("name")
    is_error: bool = _data("isError", default=False)
    root_call_id: str = _data("rootCallId", default="")
    arguments: Any = _data("arguments", default=None)
    content: list[Block] = _data("content", default_factory=list)


class RequestHeader(Event):
    provider: str = _data("header", "config", "provider", default="")
    model: str = _data("header", "config", "model", default="")
    max_tokens: int | None = _data("header", "config", "maxTokens", default=None)
    tools: list[Json] = _data("header", "tools", default_factory=list)


class RequestContext(Event):
    window: int | None = _data("contextWindow", default=None)


class CompactionStarted(Event):
    id: str = _data("compactionId")
    turn: int | None = _data("turn")
    command_id: str | None = _data("sourceCommandId", default=None)


class SpanPriced(Event):
    """A prune or a summary: it prices the span that the very next event replaces."""

    start: int = _data("shadowedRange", "start")
    end: int = _data("shadowedRange", "end")
    seqs: list[int] = _data("shadowedSeqs")
    tokens: int = _data("shadowedTokenCount")
    compaction_id: str | None = _data("compactionId", default=None)

    @property
    def is_summary(self) -> bool:
        return self.type == "compaction/summary"


class CompactionEnded(Event):
    id: str = _data("compactionId")
    turn: int | None = _data("turn")
    error: Any = _data("error", default=None)


class SeedEnded(Event):
    """Written on resuming and, with `inherited`, where a fork leaves its parent."""

    inherited: bool = _data("inherited", default=False)


class InboxSpliced(Event):
    target: str = _data("target")
    start: int = _data("start")
    removed: int = _data("removedCount", default=0)
    inserted: list[Json] = _data("inserted")
    outcome: str | None = _data("outcome", default=None)


class OffloadTarget(Frozen):
    seq: int
    image_indexes: list[int]


class ImagesOffloaded(Event):
    targets: list[OffloadTarget] = _data("targets")


class RecordLogged(Event):
    """One of our plugin records. Its owner parses `data`, and skips it if it cannot."""

    data: Any = None


EVENT_TYPES: dict[str, type[Event]] = {
    "system/message": MessageLogged,
    "developer/message": MessageLogged,
    "user/message": UserMessageLogged,
    "assistant/message": MessageLogged,
    "tool/result": MessageLogged,
    "tool/call": ToolCalled,
    "tool/ptc-dispatch": NestedToolSettled,
    "turn/start": TurnStarted,
    "turn/end": TurnEnded,
    "step/start": StepStarted,
    "step/end": StepEnded,
    "request/header": RequestHeader,
    "request/context": RequestContext,
    "compaction/start": CompactionStarted,
    "compaction/prune": SpanPriced,
    "compaction/summary": SpanPriced,
    "compaction/end": CompactionEnded,
    "session/end-seed": SeedEnded,
    "agent/inbox/spliced": InboxSpliced,
    "image/offload": ImagesOffloaded,
}


def parse_event(row: Any) -> Event:
    kind = str(row.get("type")) if isinstance(row, dict) else ""
    model = EVENT_TYPES.get(kind) or (RecordLogged if kind.startswith(RECORD_PREFIX) else OtherEvent)
    try:
        return model.model_validate(row)
    except ValidationError as error:
        seq = row.get("seq") if isinstance(row, dict) else None
        raise UnreadableLogError(
            f"event {seq!r:.20} ({kind!r:.40}) is malformed at {describe_faults(error)[0]}; "
            "upgrade dsh-ebb if DSH is newer, or restore the log from a backup"
        ) from None
