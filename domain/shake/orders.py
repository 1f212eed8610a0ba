"""What a scheduled shake freezes: its policy and the identity of each text, never the text."""

from enum import StrEnum
from typing import Self

from pydantic import NonNegativeInt

from dsh_ebb.domain.log.digests import checksum_of, text_digest
from dsh_ebb.domain.log.nodes import Node, Part
from dsh_ebb.domain.model import Frozen
from dsh_ebb.domain.settings import Settings
from dsh_ebb.domain.text import encode


class Mode(StrEnum):
    PLAIN = "plain"
    DEEP = "deep"


class Trigger(StrEnum):
    USER = "user"
    LINE = "line"
    OVERFLOW = "overflow"
    COMPRESS = "compress"


class Policy(Frozen):
    protected_tokens: int
    tool_text_min_tokens: int
    assistant_block_min_tokens: int
    protected_tools: tuple[str, ...]

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls.model_validate(settings, from_attributes=True)


class Region(Frozen):
    """The code points `[start, end)` of one block of a message."""

    message: str
    block: NonNegativeInt
    start: NonNegativeInt
    end: NonNegativeInt
    checksum: str

    @classmethod
    def of(cls, part: Part, start: int, end: int) -> Self:
        checksum = checksum_of(range_digest(part, start, end))
        return cls(message=part.message_id, block=part.block, start=start, end=end, checksum=checksum)

    @property
    def digest(self) -> bytes:
        return bytes.fromhex(self.checksum)

    def part_in(self, node: Node) -> Part | None:
        """The part that holds this region, if the node still has exactly that text there."""
        for part in node.parts:
            if part.block == self.block and part.kind == "text" and self.start < self.end <= part.length:
                return (
                    part if checksum_of(range_digest(part, self.start, self.end)) == self.checksum else None
                )
        return None


class Whole(Frozen):
    """A whole step, or an earlier excerpt, by its first message."""

    message: str
    checksum: str


def range_digest(part: Part, start: int, end: int) -> bytes:
    if (start, end) == (0, part.length):
        return part.digest
    return text_digest(part.message_id, part.block, start, end, encode(part.text[start:end]))
