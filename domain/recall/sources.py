"""The texts of a session's messages, each with where it came from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from dsh_ebb.domain.base.text import encode
from dsh_ebb.domain.conversation.calls import OUR_TOOLS, failure_of, subject_of
from dsh_ebb.domain.conversation.nodes import STAND_INS, Node, Origin, Part, ref_of_call
from dsh_ebb.domain.recall.arguments import decoded_arguments
from dsh_ebb.domain.recall.changes import Change, FileChanges
from dsh_ebb.domain.recall.reading import label_of, source_of

_NOT_CONVERSATION = (*STAND_INS, Origin.BOOKKEEPING)


@dataclass(frozen=True, eq=False)
class Source:
    """`Searchable` explains its properties."""

    node: Node
    part: Part
    call: Part | None
    """The call that this text is, or that it answers."""
    result: Node | None
    files: FileChanges

    @cached_property
    def data(self) -> bytes:
        return encode(decoded_arguments(self.part)) if self._is_call else self.part.data

    @property
    def ref(self) -> str:
        return ref_of_call(self.result) if self._is_call and self.result else self.part.ref

    @property
    def kind(self) -> str:
        return label_of(self.node, self.part)

    @property
    def tool(self) -> str:
        return self.call.tool if self.call else ""

    @cached_property
    def about(self) -> str:
        subject = self.call and subject_of(self.call)
        return f"{subject.action[:200]} {subject.path[-200:]}" if subject else ""

    @property
    def description(self) -> str:
        return source_of(self.node, self.part, self.files.workspace)

    @property
    def has_failed(self) -> bool:
        return bool(self.result and failure_of(self.result))

    @property
    def turns(self) -> tuple[int, int]:
        return self.node.coverage.first_turn if self.node.coverage else self.node.turn, self.node.turn

    @property
    def age(self) -> tuple[int, ...]:
        return 0, -self.node.turn, -self.node.original.seq, self.node.seq

    @property
    def logged_call(self) -> Part | None:
        return self.part if self.part.tool else None

    @property
    def message_id(self) -> str:
        return self.node.message_id

    @property
    def is_pruned(self) -> bool:
        return self.node.first_logged is not None

    @property
    def stale(self) -> Change | None:
        return self.files.since(self.result, self.call) if self.result and self.call else None

    @property
    def elsewhere(self) -> None:
        return None

    @property
    def _is_call(self) -> bool:
        return self.part is self.call and self.result is not None


def sources_in(nodes: Iterable[Node], files: FileChanges) -> Iterator[Source]:
    """Without placeholders, excerpts and our own tools, which only repeat other texts."""
    for node in nodes:
        if not node.is_placeholder and node.origin not in _NOT_CONVERSATION:
            yield from (source for source in sources_of(node, files) if source.tool not in OUR_TOOLS)


def sources_of(node: Node, files: FileChanges) -> list[Source]:
    results = {result.call: result for result in node.results}
    return [
        Source(node, part, part, results.get(part), files)
        if part.tool
        else Source(node, part, node.call, node if node.call else None, files)
        for part in node.parts
    ]
