"""Collects all that was said in a session, whether or not it has left the context since.

Nothing carries over from one turn to the next, so it can start at any turn.
"""

from collections.abc import Iterator

from dsh_ebb.domain.conversation.events import Event, MessageAppended, MessagesReplaced, TurnStarted
from dsh_ebb.domain.conversation.nodes import Node, Origin, Role
from dsh_ebb.domain.conversation.surface import Surface
from dsh_ebb.domain.recall.changes import FileChanges
from dsh_ebb.domain.recall.sources import Source, sources_in
from dsh_ebb.projections.surface import SurfaceProjection

_SAID_IN_EVERY_SESSION = (Origin.STANDING, Origin.NOTICE)


class SaidProjection:
    def __init__(self, workspace: str, turn: int) -> None:
        self.turn = turn
        self._files = FileChanges((), workspace)
        self._said: list[tuple[Node, int]] = []
        self._surface = Surface()
        self._placing = SurfaceProjection(self._surface)

    def apply(self, event: Event) -> None:
        match event:
            case TurnStarted():
                self.turn = event.turn
            case MessageAppended(node=node) if node.role not in (Role.SYSTEM, Role.DEVELOPER):
                self._placing.append(node, self.turn)
                self._said.append((node, event.time))
            case MessagesReplaced(node=node) if node.heading:
                node.turn = self.turn
                self._said.append((node, event.time))

    def texts(self) -> Iterator[tuple[Source, int]]:
        """Each with its time. A call waits for its result, which its ref depends on."""
        for node, time in self._said:
            if node.origin not in _SAID_IN_EVERY_SESSION:
                sources = sources_in([node], self._files)
                yield from ((s, time) for s in sources if s.part.length and (s.result or not s.call))

    def release(self) -> None:
        self._surface.release()
