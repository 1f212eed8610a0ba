"""The shape that DSH's reader requires of each type's data. It refuses a log with any other."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.infra.dsh.reopening.shape import Count, Mark, Name, Shape, require

TOOL_CHANGES = ("tool-addition", "tool-removal")


def blocks_of(content: object, *types: str) -> list[Json]:
    blocks = content if isinstance(content, list) else []
    return [block for block in blocks if isinstance(block, dict) and block.get("type") in types]


def _without_wrappers(content: object) -> object:
    require(not blocks_of(content, "tool-result"), "the block type `tool-result` is retired")
    return content


def _ordinary(content: object) -> object:
    require(not blocks_of(content, *TOOL_CHANGES), "only a developer message may add or remove a tool")
    return _without_wrappers(content)


Content = Annotated[list[Any], AfterValidator(_ordinary)]
LooseContent = Annotated[Any, AfterValidator(_ordinary)]


class Source(Shape):
    kind: Name

    @field_validator("kind")
    @classmethod
    def _is_current(cls, kind: str) -> str:
        require(kind != "plugin", "the source kind `plugin` is retired")
        return kind


class Route(Shape):
    provider: Name
    model: Name


class ModelSource(Route):
    kind: Literal["model"]


class SystemSource(Shape):
    kind: Literal["system-prompt"]


class ToolSource(Shape):
    kind: Literal["tool"]
    call_id: Name


class UserMessage(Shape):
    id: Name
    role: Literal["user"]
    source: Source
    content: Content


class SystemBlock(Shape):
    type: Name
    text: Any = None

    @model_validator(mode="after")
    def _has_its_text(self) -> Self:
        require(self.type not in ("text", "reasoning") or isinstance(self.text, str), "it has no text")
        require(self.type not in ("tool-result", *TOOL_CHANGES), "a system message may not hold this type")
        return self


class SystemMessage(Shape):
    id: Name
    role: Literal["system"]
    source: SystemSource
    content: list[SystemBlock]


class DeveloperMessage(Shape):
    id: Name
    role: Literal["developer"]
    source: Source
    content: Annotated[list[Any], AfterValidator(_without_wrappers)]


class AssistantMessage(Shape):
    id: Name
    role: Literal["assistant"]
    source: ModelSource
    content: Annotated[list[Json], AfterValidator(_ordinary)]


class ToolMessage(Shape):
    id: Name
    role: Literal["tool"]
    source: ToolSource
    content: Content
    tool_call_id: Name
    is_error: bool = False


class QueuedMessage(Shape):
    source: Source
    role: Any = None
    content: LooseContent = None

    @model_validator(mode="after")
    def _is_ordinary(self) -> Self:
        require(self.role != "developer", "a developer message may not be queued")
        return self


class InTurn(Shape):
    turn: Count


class InStep(InTurn):
    step: Count


class SystemLogged(InStep):
    message: SystemMessage


class ToolChange(Shape):
    tool_name: Name


class DeveloperLogged(InStep):
    message: DeveloperMessage
    header_seq: Count = 0

    @model_validator(mode="after")
    def _names_its_tools(self) -> Self:
        changes, added = (
            blocks_of(self.message.content, *types) for types in (TOOL_CHANGES, TOOL_CHANGES[:1])
        )
        require(not any(map(ToolChange.fault_in, changes)), "a change of tools names no tool")
        require(not any("tool" in block for block in added), "an added tool is defined in place")
        require(bool(added) == ("header_seq" in self.model_fields_set), "headerSeq goes with added tools")
        return self


class Attempted(InStep):
    stream: list[Any]

    @field_validator("stream")
    @classmethod
    def _streams_ordinary_blocks(cls, stream: list[Any]) -> list[Any]:
        chunks = [record.get("chunk") for record in blocks_of(stream, "chunk")]
        _ordinary([{"type": chunk.get("blockType")} for chunk in blocks_of(chunks, "block-start")])
        _ordinary([chunk.get("block") for chunk in blocks_of(chunks, "block-end")])
        return stream


class AssistantLogged(Attempted):
    message: AssistantMessage


class ToolCalled(InStep):
    call_id: Name


class ResultLogged(InStep):
    message: ToolMessage
    error: Any = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        message = self.message
        require(message.tool_call_id == message.source.call_id, "the result names two different calls")
        require(message.is_error or "error" not in self.model_fields_set, "a successful result has an error")
        return self


class Dispatched(Shape):
    sub_call_id: Name
    root_call_id: Name
    parent_call_id: Name


class DispatchSettled(Dispatched):
    content: Annotated[Any, AfterValidator(_without_wrappers)] = None


class RequestConfig(Route):
    reasoning_effort: Name = "unset"
    max_tokens: Any = None


class AdapterDefaults(Shape, extra="forbid"):
    reasoning_effort: Mark = True
    max_tokens: Mark = True


class Request(Shape):
    config: RequestConfig
    adapter_defaults: AdapterDefaults = Field(default_factory=AdapterDefaults)
    tools: Any = None
    system: Any = None

    @model_validator(mode="after")
    def _is_canonical(self) -> Self:
        given, defaulted = self.model_fields_set, self.adapter_defaults.model_fields_set
        require("system" not in given, "the field `system` is retired")
        require(self.tools != [], "an empty list of tools must be left out")
        require(defaulted or "adapter_defaults" not in given, "empty defaults must be left out")
        require(defaulted <= self.config.model_fields_set, "a default is marked that the config lacks")
        tools = self.tools if isinstance(self.tools, list) else []
        marks = [tool.get("deferLoading", True) for tool in tools if isinstance(tool, dict)]
        require(all(mark is True for mark in marks), "deferLoading must be true or left out")
        return self


class RequestLogged(Shape):
    header: Request
    reason: Literal["initial", "resume", "change", "series"]
    starts_series: Mark = True


class Retried(Shape):
    retry_id: Name
    retry: Count


class CommandLogged(Shape):
    command_id: Name


class CommandDone(CommandLogged):
    source_event_seq: Count = 0


class Titled(Shape):
    message_seqs: list[Count]
    source: Json


class TitleRequested(Shape):
    message_seqs: Annotated[list[Count], Field(min_length=1)]
    messages: Annotated[list[QueuedMessage], Field(min_length=1, max_length=1)]

    @model_validator(mode="after")
    def _is_one_text(self) -> Self:
        [message] = self.messages
        from_titler = (message.role, message.source.kind) == ("user", "dsh-session-title-llm")
        one_text = blocks_of(message.content, "text") and len(message.content) == 1
        require(from_titler and one_text, "the request is not one text from DSH's titler")
        return self


class Transaction(Shape):
    compaction_id: Name
    turn: Count | None


class Range(Shape):
    start: Count
    end: Count


class Pruned(Shape):
    shadowed_range: Range
    shadowed_seqs: list[Count]


class Summarised(Pruned):
    compaction_id: Name
    summary: LooseContent = None
    raw_output: LooseContent = None


class Spliced(Shape):
    target: Literal["next-turn", "next-step"]
    start: Count
    removed_count: Count | None = None
    inserted: list[QueuedMessage]


class OffloadTarget(Shape, extra="forbid"):
    seq: Count
    image_indexes: Annotated[list[Count], Field(min_length=1)]


class Offloaded(Shape, extra="forbid"):
    targets: Annotated[list[OffloadTarget], Field(min_length=1)]


class Delivered(Shape):
    session_format_version: Count = 0


REQUIRED: dict[str, type[Shape]] = {
    "system/message": SystemLogged,
    "developer/message": DeveloperLogged,
    "user/message": UserMessage,
    "assistant/message": AssistantLogged,
    "assistant/attempt": Attempted,
    "tool/call": ToolCalled,
    "tool/result": ResultLogged,
    "tool/ptc-dispatch-start": Dispatched,
    "tool/ptc-dispatch": DispatchSettled,
    "turn/start": InTurn,
    "turn/end": InTurn,
    "step/start": InStep,
    "step/end": InStep,
    "request/header": RequestLogged,
    "request/context": Shape,
    "llm/retry": Retried,
    "llm/retry-started": Retried,
    "command/run": CommandLogged,
    "command/done": CommandDone,
    "session/title": Titled,
    "session/title-llm-request": TitleRequested,
    "compaction/start": Transaction,
    "compaction/prune": Pruned,
    "compaction/summary": Summarised,
    "compaction/end": Transaction,
    "agent/inbox/spliced": Spliced,
    "image/offload": Offloaded,
    "session-log-deepseek/delivery-accepted": Delivered,
}
