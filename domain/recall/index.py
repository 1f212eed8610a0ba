"""Everything that has left the surface, by ref. Nothing else is ever served."""

from dataclasses import dataclass, field

from dsh_ebb.domain.log.nodes import Node, Part
from dsh_ebb.domain.shake import dsh_shake


@dataclass(frozen=True, slots=True)
class Passage:
    """The code points `[start, end)` of a part."""

    part: Part
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Step:
    assistant: Node


@dataclass(frozen=True, slots=True)
class Span:
    nodes: tuple[Node, ...]


Target = Part | Passage | Step | Span


@dataclass(slots=True)
class RecallIndex:
    targets: dict[str, Target] = field(default_factory=dict)
    """Each ref here was computed from the logged text, so finding one verifies it."""
    removed: list[Node] = field(default_factory=list)
    dsh_shake_regions: dict[str, dsh_shake.Region] = field(default_factory=dict)
    """Requested regions. One reads only once its message has left the surface."""
