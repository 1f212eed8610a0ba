"""The surface: the messages that the model receives, in order.

A replacement takes the old position under a new seq, so position never follows from seq.
The nodes form a linked list, which makes a replacement cost only what it covers.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from dsh_ebb.domain.conversation.events import (
    Event,
    Reopened,
    SpanCounted,
    StepEnded,
    StepStarted,
    SummaryEnded,
    SummaryStarted,
    TurnEnded,
    TurnStarted,
)
from dsh_ebb.domain.conversation.nodes import Node, PartKind, Role


@dataclass(slots=True)
class _Index:
    values: dict[Node, Any] = field(default_factory=dict)
    arrivals_seen: int = 0


@dataclass(frozen=True, slots=True)
class Pin:
    target: str
    """A turn, such as `T12`, or a ref."""
    is_turn: bool
    messages: tuple[Node, ...]
    """As first logged. The pin holds whatever stands in their place."""


class Surface:
    def __init__(self, workspace: str = "") -> None:
        self.workspace = workspace
        """The folder that the session's paths are relative to."""
        self.first: Node | None = None
        self.last: Node | None = None
        self.tokens = 0
        self.work_tokens = 0
        """The part of `tokens` that is reasoning, tool arguments and results."""
        self.logged: dict[int, Node] = {}
        """Every message by seq, including those that have left the surface."""
        self.by_id: dict[str, Node] = {}
        """The messages on the surface, by their own id."""
        self.standing: dict[str, Node] = {}
        """For each kind of standing message, the one that DSH would send again."""
        self.pins: dict[str, Pin] = {}
        """By target."""
        self._arrivals: list[Node] = []
        self._indexes: dict[Hashable, _Index] = {}

    def __iter__(self) -> Iterator[Node]:
        return onward(self.first)

    def __reversed__(self) -> Iterator[Node]:
        node = self.last
        while node:
            yield node
            node = node.before

    @property
    def head(self) -> Node | None:
        """The system prompt. Until it exists, no message may be written."""
        return self.first if self.first and self.first.role is Role.SYSTEM else None

    @property
    def last_speaker(self) -> Node | None:
        """The last message or, if that is a result, the assistant message that called for it."""
        return self.last and (self.last.caller or self.last)

    @property
    def unseen(self) -> list[Node]:
        """The messages that were logged after the model last spoke, newest first."""
        return list(takewhile(lambda n: n.role is not Role.ASSISTANT and not n.coverage, reversed(self)))

    def span(self, first_seq: int, last_seq: int) -> tuple[Node, ...]:
        """The messages from one end to the other, or none if that is not a stretch of the surface."""
        start = self.logged.get(first_seq)
        nodes = []
        for node in onward(start if start and start.on_surface else None):
            nodes.append(node)
            if node.seq == last_seq:
                return tuple(nodes)
        return ()

    def span_of(self, seqs: Iterable[int]) -> tuple[Node, ...]:
        """The stretch from the first to the last of those messages that are on the surface."""
        present = [node for seq in seqs if (node := self.logged.get(seq)) and node.on_surface]
        present.sort(key=lambda node: node.place)
        return self.span(present[0].seq, present[-1].seq) if present else ()

    def index[T](self, value_of: Callable[..., T | None], *arguments: Hashable) -> dict[Node, T]:
        """`value_of(node, *arguments)` for each message on the surface that has one, in order of arrival.

        Each message is asked only once, so a decision costs what is new and not what the session holds.
        """
        index = self._indexes.setdefault((value_of, arguments), _Index())
        for node in self._arrivals[index.arrivals_seen :]:
            for old in node.absorbed:
                index.values.pop(old, None)
            if node.on_surface and (value := value_of(node, *arguments)):
                index.values[node] = value
        index.arrivals_seen = len(self._arrivals)
        return index.values

    def place(self, node: Node) -> None:
        """Put a message where the messages that it replaces were, or else at the end."""
        gone = node.absorbed
        node.before, node.after = (gone[0].before, gone[-1].after) if gone else (self.last, None)
        if node.before:
            node.before.after = node
        else:
            self.first = node
        if node.after:
            node.after.before = node
        else:
            self.last = node
        self.logged[node.seq] = node
        self._arrivals.append(node)
        self.tokens += node.tokens
        self.work_tokens += work_tokens(node)
        for old in gone:
            self.tokens -= old.tokens
            self.work_tokens -= work_tokens(old)
            self.by_id.pop(old.message_id, None)
            old.on_surface, old.successor, old.before, old.after = False, node, None, None
        self.by_id[node.message_id] = node

    def release(self) -> None:
        """Undo the links that form cycles, so that the memory is freed without a full garbage collection."""
        for node in self._arrivals:
            node.before = node.after = node.caller = node.successor = None


@dataclass(slots=True)
class Position:
    """Where the log stands: what is open at its end."""

    next_seq: int = 0
    last_turn: int = 0
    in_turn: bool = False
    last_step: int = 0
    in_step: bool = False
    summary: SummaryStarted | None = None
    has_summarised: bool = False
    counted: SpanCounted | None = None
    """This holds for one event. A replacement that follows must cover exactly that span."""

    @property
    def open_turn(self) -> int | None:
        return self.last_turn if self.in_turn else None

    def advance(self, event: Event) -> None:
        self.next_seq = event.seq + 1
        self.counted = None
        match event:
            case StepStarted():
                self.last_step, self.in_step = event.step, True
            case StepEnded():
                self.in_step = False
            case TurnStarted():
                self.last_turn, self.in_turn, self.last_step = event.turn, True, 0
            case TurnEnded():
                self.in_turn = False
            case SpanCounted():
                self.counted = event
                self.has_summarised |= event.is_summary
            case SummaryStarted():
                self.summary, self.has_summarised = event, False
            case SummaryEnded() | Reopened():
                self.summary = None


def work_tokens(node: Node) -> int:
    if node.role is Role.ASSISTANT:
        return sum([part.tokens for part in node.parts if part.kind is not PartKind.TEXT])
    return node.tokens if node.role is Role.TOOL else 0


def onward(node: Node | None) -> Iterator[Node]:
    while node:
        yield node
        node = node.after
