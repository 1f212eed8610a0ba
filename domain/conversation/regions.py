"""A stretch of one text, named by its place and its checksum, so that records need no text."""

from typing import Self

from pydantic import NonNegativeInt

from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.base.text import encode
from dsh_ebb.domain.conversation.nodes import Node, Part, PartKind
from dsh_ebb.domain.conversation.refs import checksum_of, ref_of, text_digest


class Region(Frozen):
    """The code points `[start, end)` of one block of a message."""

    message: str
    block: NonNegativeInt
    start: NonNegativeInt
    end: NonNegativeInt
    checksum: str

    @classmethod
    def whole(cls, part: Part) -> Self:
        return cls._with(part, 0, part.length, part.digest)

    @classmethod
    def within(cls, part: Part, text: str, start: int, end: int) -> Self:
        """`text` is the part's. The caller decodes it once, however many regions it holds."""
        digest = text_digest(part.message_id, part.block, start, end, encode(text[start:end]))
        return cls._with(part, start, end, digest)

    @classmethod
    def _with(cls, part: Part, start: int, end: int, digest: bytes) -> Self:
        checksum = checksum_of(digest)
        return cls(message=part.message_id, block=part.block, start=start, end=end, checksum=checksum)

    @property
    def ref(self) -> str:
        return ref_of(bytes.fromhex(self.checksum))


def intact(regions: list[Region], node: Node) -> list[tuple[Region, Part]]:
    """Those regions whose text the message still holds, each with the part that holds it."""
    parts = {part.block: part for part in node.parts if part.kind is PartKind.TEXT}
    texts: dict[Part, str] = {}

    def now(region: Region, part: Part) -> Region:
        if (region.start, region.end) == (0, part.length):
            return Region.whole(part)
        if part not in texts:
            texts[part] = part.text
        return Region.within(part, texts[part], region.start, region.end)

    placed = ((region, parts[region.block]) for region in regions if region.block in parts)
    return [
        (region, part)
        for region, part in placed
        if region.start < region.end <= part.length and now(region, part).checksum == region.checksum
    ]
