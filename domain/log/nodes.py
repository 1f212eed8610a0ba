"""A message as we keep it: its texts, its prices, and its links to other messages."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from dsh_ebb.domain.log import sources
from dsh_ebb.domain.log.digests import message_digest, ref_of, span_digest, step_digest, text_digest
from dsh_ebb.domain.log.events import Role
from dsh_ebb.domain.model import Json
from dsh_ebb.domain.text import decode


@dataclass(frozen=True, slots=True)
class ToolUse:
    """A call that has ended."""

    tool: str
    held: str
    """The skill, plan or to-do list that it put in force, if any."""


@dataclass(slots=True, eq=False)
class Part:
    """The text of one block: words, reasoning, or a call's arguments."""

    message_id: str
    block: int
    kind: str
    data: bytes
    """UTF-8: one emoji would make a `str` take four bytes for every character."""
    length: int
    """In code points."""
    tokens: int
    tool: str = ""
    nested: tuple[ToolUse, ...] = ()
    """Of a `run_code` call: the tools that its program used."""
    _digest: bytes = b""

    @property
    def text(self) -> str:
        return decode(self.data)

    @property
    def digest(self) -> bytes:
        if not self._digest:
            self._digest = text_digest(self.message_id, self.block, 0, self.length, self.data)
        return self._digest

    @property
    def ref(self) -> str:
        return ref_of(self.digest)


@dataclass(frozen=True, slots=True)
class Coverage:
    """The originals under a replacement, however deep."""

    first_turn: int
    last_turn: int
    first_seq: int
    last_seq: int
    messages: int
    images: int
    held: tuple[str, ...]
    """Skills, plans and to-do lists, which the host does not bring back."""


@dataclass(frozen=True, slots=True)
class Heading:
    """What makes a checkpoint a tier block."""

    tier: int
    title: str
    foreign: bool = False


@dataclass(slots=True, eq=False, repr=False)
class Node:
    seq: int
    role: Role
    message_id: str
    source_kind: str
    turn: int
    """For a replacement, the last turn that it covers."""
    parts: list[Part]
    attachments: dict[int, Json]
    """Blocks with no text of their own, by index."""
    tokens: int
    size: int
    is_error: bool = False
    skill: str = ""
    sender: str = ""
    """Of a message from another agent: that agent's id."""
    is_prompt: bool = False
    is_notice: bool = False
    """One of our own messages to the model, such as a reminder."""
    comes_back: bool = False
    """DSH would send it again if it left the context, so removing it frees nothing."""

    results: list[Node] = field(default_factory=list)
    """Of an assistant message: its calls' results, as first logged."""
    caller: Node | None = None
    call: Part | None = None

    absorbed: tuple[Node, ...] = ()
    coverage: Coverage | None = None
    heading: Heading | None = None
    first_logged: Node | None = None
    """Of a rewritten result: the result before any rewriting."""
    is_placeholder: bool = False

    on_surface: bool = True
    before: Node | None = None
    after: Node | None = None
    _digest: bytes = b""

    @property
    def original(self) -> Node:
        return self.first_logged or self

    @property
    def tool(self) -> str:
        return self.call.tool if self.call else ""

    @property
    def calls(self) -> list[Part]:
        return [part for part in self.parts if part.kind == "tool-call"]

    @property
    def words(self) -> str:
        return "\n".join(part.text for part in self.parts if part.kind == "text")

    @property
    def images(self) -> list[int]:
        return [index for index, block in self.attachments.items() if block.get("type") == "image"]

    @property
    def is_report(self) -> bool:
        return self.source_kind in sources.REPORTS and not self.is_prompt

    @property
    def is_empty(self) -> bool:
        return not self.parts and not self.attachments

    @property
    def digest(self) -> bytes:
        if not self._digest:
            self._digest = message_digest(self.message_id, [part.digest for part in self.parts])
        return self._digest


def digest_of_step(assistant: Node) -> bytes:
    return step_digest([node.digest for node in (assistant, *assistant.results)])


def digest_of_span(nodes: Iterable[Node]) -> bytes:
    return span_digest([node.original.digest for node in nodes])


def total_tokens(nodes: Iterable[Node]) -> int:
    return sum(node.tokens for node in nodes)


def lasting(nodes: Iterable[Node]) -> list[Node]:
    """Those whose removal would last."""
    return [node for node in nodes if not node.comes_back]


def total_size(nodes: Iterable[Node]) -> int:
    return sum(node.size for node in nodes)
