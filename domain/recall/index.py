"""Everything that has left the surface, by ref. Nothing else is ever served."""

from dataclasses import dataclass, field

from dsh_ebb.domain.conversation.nodes import Node, Part


@dataclass(frozen=True, slots=True)
class Passage:
    """The code points `[start, end)` of a part."""

    part: Part
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Step:
    """A message with the results of its calls."""

    first: Node


@dataclass(frozen=True, slots=True)
class Span:
    nodes: tuple[Node, ...]


Target = Part | Passage | Step | Span


@dataclass(slots=True)
class RecallIndex:
    targets: dict[str, Target] = field(default_factory=dict)
    """Each ref here was computed from the logged text, so finding one verifies it."""
    removed: list[Node] = field(default_factory=list)
    older_refs: dict[str, tuple[Node, Passage]] = field(default_factory=dict)
    """Refs in an older scheme, checked against their text. Each reads once its message is removed."""
