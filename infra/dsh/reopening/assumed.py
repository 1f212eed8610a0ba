"""The shape that DSH's token meter and projections take for granted.

DSH computes with these values and checks only the result. So a bad value may stop the session from opening,
or do no harm because a later event overwrites it.
"""

from typing import Annotated, Any, Literal

from pydantic import Discriminator, Field, Tag, field_validator

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.infra.dsh.reopening.shape import Count, Name, Positive, Shape, require


class Text(Shape):
    text: str


class Call(Shape):
    name: str
    arguments: str


class Image(Shape):
    attachment: Json


def _kind_of_block(block: Any) -> str:
    kind = block.get("type") if isinstance(block, dict) else None
    return kind if kind in ("text", "reasoning", "tool-call", "image") else "other"


Block = Annotated[
    Annotated[Text, Tag("text")]
    | Annotated[Text, Tag("reasoning")]
    | Annotated[Call, Tag("tool-call")]
    | Annotated[Image, Tag("image")]
    | Annotated[Shape, Tag("other")],
    Discriminator(_kind_of_block),
]


class Message(Shape):
    content: list[Block]


class MessageLogged(Shape):
    message: Message


class Usage(Shape):
    input_tokens: Count
    output_tokens: Count
    cache_read_tokens: Count | None = None
    cache_write_tokens: Count | None = None


class UsageChunk(Shape):
    type: Literal["usage"]
    usage: Usage


class BlockStartChunk(Shape):
    type: Literal["block-start"]
    index: Count
    block_type: str


class BlockEndChunk(Shape):
    type: Literal["block-end"]
    index: Count
    block: Block


class DeltaChunk(Shape):
    type: Literal["text-delta", "reasoning-delta", "tool-call-delta"]


class FinishChunk(Shape):
    type: Literal["finish"]
    reason: Json


class ChunkRecord(Shape):
    type: Literal["chunk"]
    chunk: UsageChunk | BlockStartChunk | BlockEndChunk | DeltaChunk | FinishChunk = Field(
        discriminator="type"
    )


class TextRecord(Shape):
    type: Literal["text-chunks", "reasoning-chunks"]
    texts: list[str]


class CallRecord(Shape):
    type: Literal["tool-call-chunks"]
    args: list[str]


class Attempted(Shape):
    stream: list[Annotated[ChunkRecord | TextRecord | CallRecord, Field(discriminator="type")]]


class AssistantLogged(Attempted, MessageLogged):
    usage: Usage | None = None

    @field_validator("usage")
    @classmethod
    def _is_not_null(cls, usage: Usage | None) -> Usage | None:
        require(usage, "it is null")
        return usage


class Priced(Shape):
    shadowed_token_count: Count


class WindowLogged(Shape):
    context_window: Positive = 1


class Titled(Shape):
    title: Name


ASSUMED: dict[str, type[Shape]] = {
    "developer/message": MessageLogged,
    "user/message": Message,
    "assistant/message": AssistantLogged,
    "assistant/attempt": Attempted,
    "tool/result": MessageLogged,
    "compaction/prune": Priced,
    "compaction/summary": Priced,
    "request/context": WindowLogged,
    "session/title": Titled,
}
