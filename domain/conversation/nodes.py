"""A message as we keep it: its texts, its tokens, and its links to other messages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from dsh_ebb.domain.base.text import decode, one_line
from dsh_ebb.domain.conversation.refs import (
    call_digest,
    image_digest,
    message_digest,
    ref_of,
    span_digest,
    step_digest,
    text_digest,
)
from dsh_ebb.domain.conversation.subjects import Subject
from dsh_ebb.domain.conversation.tokens import CALL_SIZE, IMAGE_SIZE, size_of_utf8


class Role(StrEnum):
    SYSTEM = "system"
    DEVELOPER = "developer"
    USER = "user"
    ASSISTANT = "assistant"
    TOOL = "tool"


class Origin(Enum):
    """Where a message with the user role came from. This is read from its event, never from its text."""

    PROMPT = auto()
    """The user's own words, or the task that a subagent was given."""
    REPORT = auto()
    """What a subagent sent back."""
    PROGRAM_OUTPUT = auto()
    """A result with images that a `run_code` program got, which DSH passes on as a message of its own."""
    SKILL = auto()
    STANDING = auto()
    """Instructions or a catalog, which DSH sends again if the newest one leaves the context."""
    NOTICE = auto()
    """One of our own messages to the model, such as a reminder."""
    SUMMARY = auto()
    EXCERPT = auto()
    RESTORED = auto()
    """History that quotes what an excerpt stood for, because the user asked for it back."""
    CALL_NOTE = auto()
    """What is left of a `compress` call."""
    BOOKKEEPING = auto()
    """Another plugin's state, which is no part of the conversation."""
    OTHER = auto()


RELAYED = (Origin.REPORT, Origin.PROGRAM_OUTPUT)
"""Output that reaches the model with the user role. A deep shake takes it as it takes a result."""

STAND_INS = (Origin.EXCERPT, Origin.RESTORED, Origin.CALL_NOTE)
"""Replacements that are made by rule, and so say nothing that their originals do not."""


class PartKind(StrEnum):
    TEXT = "text"
    REASONING = "reasoning"
    CALL = "tool-call"


@dataclass(frozen=True, slots=True)
class ToolUse:
    """A call that has ended."""

    tool: str
    held: str
    """The skill, plan or to-do list that it put in force, if any."""
    subject: Subject | None = None
    """Of a program's call that succeeded."""


@dataclass(slots=True, eq=False)
class Part:
    """The text of one block: words, reasoning, or a call's arguments."""

    message_id: str
    block: int
    kind: PartKind
    data: bytes
    """In UTF-8, because one emoji would make a `str` take four bytes for every character."""
    length: int
    """In code points."""
    tokens: int
    tool: str = ""
    call_id: str = ""
    nested: list[ToolUse] | None = None
    """Of a `run_code` call: the tools that its program used."""
    subject: Subject | None = None
    """Of a call, once `subject_of` has worked it out."""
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


@dataclass(slots=True)
class Attachment:
    """A block with no text of its own, such as an image."""

    block: int
    kind: str
    tokens: int
    logged: dict[str, object]
    """The block as DSH logged it. We only ever hand it back."""
    is_offloaded: bool = False
    id: str = ""
    name: str = ""
    """Such as `shot.png 800x600`."""

    @property
    def caption(self) -> str:
        return one_line(f"{self.kind} {self.name}", 120)


@dataclass(frozen=True, slots=True)
class Coverage:
    """The original messages under a replacement, however deep."""

    first_turn: int
    last_turn: int
    first_seq: int
    last_seq: int
    messages: int
    images: int
    held: dict[str, str]
    """Skills, plans and to-do lists, which DSH does not bring back, each with the ref of the latest."""


@dataclass(frozen=True, slots=True)
class Heading:
    """What makes a summary a block in a tier."""

    tier: int
    title: str
    foreign: bool = False
    """DSH wrote the summary itself."""
    summary: str = ""
    """As its writer gave it, without the frame that the message puts around it."""
    is_correction: bool = False
    """The user wrote it, in the place of the one block that it replaced."""


@dataclass(slots=True, eq=False, repr=False)
class Node:
    seq: int
    role: Role
    message_id: str
    parts: list[Part]
    attachments: list[Attachment]
    tokens: int
    origin: Origin = Origin.OTHER
    label: str = ""
    """What DSH calls its source."""
    name: str = ""
    """The skill that it loads, the agent that sent it, or the call that it answers."""
    is_error: bool = False
    is_placeholder: bool = False
    heading: Heading | None = None
    quotes: frozenset[str] = frozenset()
    """Of restored history: the refs of the texts that it holds in full."""

    # The rest is filled in as the message takes its place in the conversation.
    turn: int = 0
    """For a replacement, the last turn that it covers."""
    comes_back: bool = False
    """DSH would send it again if it left the context, so removing it frees nothing."""
    results: list[Node] = field(default_factory=list)
    """Of an assistant message: its calls' results, as first logged."""
    caller: Node | None = None
    call: Part | None = None
    absorbed: tuple[Node, ...] = ()
    """The messages that it replaced."""
    successor: Node | None = None
    """The message that replaced it."""
    is_restored: bool = False
    """It is a result or history that the user had put back."""
    coverage: Coverage | None = None
    first_logged: Node | None = None
    """Of a rewritten result: the result before any rewriting."""
    on_surface: bool = True
    before: Node | None = None
    after: Node | None = None
    _digest: bytes = b""
    _size: int = 0

    @property
    def original(self) -> Node:
        return self.first_logged or self

    @property
    def place(self) -> int:
        """Sorts messages into the order in which the model reads them, which their own seqs do not."""
        return self.coverage.first_seq if self.coverage else self.original.seq

    @property
    def tool(self) -> str:
        return self.call.tool if self.call else ""

    @property
    def calls(self) -> list[Part]:
        return [part for part in self.parts if part.kind is PartKind.CALL]

    @property
    def words(self) -> str:
        return "\n".join(part.text for part in self.parts if part.kind is PartKind.TEXT)

    @property
    def length(self) -> int:
        return sum(part.length for part in self.parts)

    @property
    def images(self) -> list[Attachment]:
        return [attachment for attachment in self.attachments if attachment.kind == "image"]

    @property
    def is_empty(self) -> bool:
        return not self.parts and not self.attachments

    @property
    def size(self) -> int:
        if not self._size:
            self._size = sum(size_of_utf8(part.data) + CALL_SIZE * bool(part.tool) for part in self.parts)
            self._size += sum(IMAGE_SIZE if a.kind == "image" else a.tokens for a in self.attachments)
        return self._size

    @property
    def digest(self) -> bytes:
        if not self._digest:
            self._digest = message_digest(self.message_id, [part.digest for part in self.parts])
        return self._digest

    def ref_of_image(self, image: Attachment) -> str:
        return ref_of(image_digest(self.message_id, image.block, image.id))


def ref_of_call(result: Node) -> str:
    """Of a result as first logged, together with the call that it answers."""
    return ref_of(call_digest(result.call.digest if result.call else b"", result.original.digest))


def digest_of_step(first: Node) -> bytes:
    """Of a message together with the results of its calls."""
    return step_digest([node.digest for node in (first, *first.results)])


def digest_of_span(nodes: Iterable[Node]) -> bytes:
    return span_digest([node.original.digest for node in nodes])


def keeps_calls_paired(span: Sequence[Node]) -> bool:
    """A call without its result, or a result without its call, fails every later request."""
    return {call for node in span for call in node.calls} == {n.call for n in span if n.role is Role.TOOL}


def total_tokens(nodes: Iterable[Node]) -> int:
    return sum(node.tokens for node in nodes)


def lasting(nodes: Iterable[Node]) -> list[Node]:
    """Those that would stay away if they were removed."""
    return [node for node in nodes if not node.comes_back]
