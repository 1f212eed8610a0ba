"""A cut: one stretch of the surface, and the shorter message that takes its place."""

from dataclasses import dataclass
from typing import Self

from dsh_ebb.domain.history import as_history
from dsh_ebb.domain.log import sources, writes
from dsh_ebb.domain.log.events import Role
from dsh_ebb.domain.log.nodes import Node, total_tokens
from dsh_ebb.domain.log.prices import content_tokens
from dsh_ebb.domain.model import Json
from dsh_ebb.domain.shake.orders import Region, Whole


@dataclass(slots=True)
class Cut:
    span: list[Node]
    content: list[Json]
    regions: list[Region]
    freed: int
    steps: tuple[Whole, ...] = ()
    collapsed: tuple[Whole, ...] = ()

    @classmethod
    def of(cls, span: list[Node], content: list[Json], regions: list[Region]) -> Self:
        return cls(span, content, regions, total_tokens(span) - content_tokens(content))

    @classmethod
    def excerpt(cls, span: list[Node], body: str, regions: list[Region]) -> Self:
        return cls.of(span, [writes.text_block(as_history(body))], regions)

    def writes(self) -> list[Json]:
        if self.span[0].role is Role.TOOL:
            return writes.rewrite_result(self.span[0], self.content)
        # Kept with the excerpt, so that reading a code block back needs no plugin record.
        source = {"kind": sources.EXCERPT, "v": 1, "regions": [region.to_json() for region in self.regions]}
        return writes.replace_span(self.span, self.content, source)
