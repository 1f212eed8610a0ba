"""The removed texts that a search looks through, each with where it came from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from dsh_ebb.domain.base.text import decode, encode
from dsh_ebb.domain.conversation.calls import OUR_TOOLS, failure_of, subject_of
from dsh_ebb.domain.conversation.nodes import STAND_INS, Node, Origin, Part, ref_of_call
from dsh_ebb.domain.recall.arguments import decoded_arguments
from dsh_ebb.domain.recall.reading import label_of, source_of

_NOT_CONVERSATION = (*STAND_INS, Origin.BOOKKEEPING)


@dataclass(frozen=True, eq=False)
class Source:
    node: Node
    part: Part
    call: Part | None
    """The call that this text is, or that it answers."""
    result: Node | None

    @cached_property
    def data(self) -> bytes:
        """The text as a reader sees it, in UTF-8. Reading `ref` starts with the same."""
        return encode(decoded_arguments(self.part)) if self._is_call else self.part.data

    @property
    def text(self) -> str:
        return decode(self.data)

    @property
    def ref(self) -> str:
        return ref_of_call(self.result) if self._is_call and self.result else self.part.ref

    @property
    def kind(self) -> str:
        return label_of(self.node, self.part)

    @cached_property
    def about(self) -> str:
        """The command and the path of its call."""
        subject = self.call and subject_of(self.call)
        return f"{subject.action[:200]} {subject.path[-200:]}" if subject else ""

    @cached_property
    def heading(self) -> bytes:
        return encode(f"{self.about}\n")

    @property
    def has_failed(self) -> bool:
        return bool(self.result and failure_of(self.result))

    def describe(self, workspace: str) -> str:
        return source_of(self.node, self.part, workspace)

    @property
    def _is_call(self) -> bool:
        return self.part is self.call and self.result is not None


def sources_in(nodes: Iterable[Node]) -> Iterator[Source]:
    """Without placeholders, excerpts and our own tools, which only repeat other texts."""
    for node in nodes:
        if not node.is_placeholder and node.origin not in _NOT_CONVERSATION:
            yield from (s for s in sources_of(node) if not s.call or s.call.tool not in OUR_TOOLS)


def sources_of(node: Node) -> list[Source]:
    results = {result.call: result for result in node.results}
    return [
        Source(node, part, part, results.get(part))
        if part.tool
        else Source(node, part, node.call, node if node.call else None)
        for part in node.parts
    ]


def newest_first(source: Source) -> tuple[int, int, int]:
    return -source.node.turn, -source.node.original.seq, source.node.seq
