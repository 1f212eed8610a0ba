"""The surface: the messages that the model receives, in order.

A replacement takes the old position under a new seq, so position never follows from seq.
The nodes form a linked list, which makes a replacement cost only what it covers.
"""

from collections.abc import Iterator
from itertools import takewhile

from dsh_ebb.domain.log.events import Role
from dsh_ebb.domain.log.nodes import Node, total_tokens


class Surface:
    def __init__(self) -> None:
        self.first: Node | None = None
        self.last: Node | None = None
        self.tokens = 0
        self.logged: dict[int, Node] = {}
        """Every message by seq, those that have left the surface included."""
        self.standing: dict[str, Node] = {}
        """By kind: the message that DSH would send again if it left the surface."""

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
        return list(
            takewhile(lambda node: node.role is not Role.ASSISTANT and not node.coverage, reversed(self))
        )

    def span(self, start_seq: int, end_seq: int) -> tuple[Node, ...]:
        """The nodes from one end to the other, or none if that is no stretch of the surface."""
        start = self.logged.get(start_seq)
        nodes = []
        for node in onward(start if start and start.on_surface else None):
            nodes.append(node)
            if node.seq == end_seq:
                return tuple(nodes)
        return ()

    def place(self, node: Node) -> None:
        """Put a node where the nodes that it absorbs were, or else at the end."""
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
        self.tokens += node.tokens
        if gone:
            self.tokens -= total_tokens(gone)
            for old in gone:
                old.on_surface, old.before, old.after = False, None, None


def onward(node: Node | None) -> Iterator[Node]:
    while node:
        yield node
        node = node.after
