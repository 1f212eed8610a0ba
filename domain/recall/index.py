"""Everything that has left the surface, by ref. Nothing else is ever served."""

from dataclasses import dataclass, field

from dsh_ebb.domain.conversation.nodes import Attachment, Node, Part


@dataclass(frozen=True, slots=True)
class Text:
    """The code points `[start, end)` of a part."""

    node: Node
    part: Part
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Call:
    """One call with its result."""

    part: Part
    result: Node


@dataclass(frozen=True, slots=True)
class Image:
    node: Node
    attachment: Attachment


@dataclass(frozen=True, slots=True)
class Step:
    """A message with the results of its calls."""

    first: Node


@dataclass(frozen=True, slots=True)
class Span:
    nodes: tuple[Node, ...]


Target = Text | Call | Image | Step | Span


@dataclass(slots=True)
class RecallIndex:
    targets: dict[str, Target] = field(default_factory=dict)
    """Each ref here was computed from the logged text, so finding one verifies it."""
    removed: list[Node] = field(default_factory=list)
    older_refs: dict[str, Text] = field(default_factory=dict)
    """Refs in an older scheme, checked against their text. Each reads once its message is removed."""
    results: list[Node] = field(default_factory=list)
    """Every tool result in order, removed or not, to tell which files have changed since."""
