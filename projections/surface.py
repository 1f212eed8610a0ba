"""Places each message on the surface, and links calls with their results."""

from dataclasses import dataclass

from dsh_ebb.domain.base.errors import UnreadableLogError
from dsh_ebb.domain.conversation.calls import coverage_of
from dsh_ebb.domain.conversation.events import ImagesOffloaded, MessagesReplaced, NestedCallEnded
from dsh_ebb.domain.conversation.nodes import Node, Origin, Part, Role
from dsh_ebb.domain.conversation.stand_ins import earlier_outputs
from dsh_ebb.domain.conversation.surface import Surface


@dataclass
class NotOnSurfaceError(UnreadableLogError):
    """An event replaces messages that are not in the context."""

    seq: int


class SurfaceProjection:
    def __init__(self, surface: Surface) -> None:
        self._surface = surface
        # Call ids are unique only within a message, so each is forgotten once it is answered.
        self._unanswered: dict[str, tuple[Node, Part]] = {}

    def append(self, node: Node, turn: int) -> None:
        node.turn = turn
        if node.role is Role.TOOL:
            if pair := self._unanswered.pop(node.name, None):
                node.caller, node.call = pair
                node.caller.results.append(node)
        elif node.role is Role.ASSISTANT:
            for call in node.calls:
                self._unanswered[call.call_id] = node, call
        elif node.origin is Origin.STANDING:
            self._surface.standing.get(node.label, node).comes_back = False
            self._surface.standing[node.label], node.comes_back = node, True
        self._surface.place(node)

    def replace(self, event: MessagesReplaced) -> None:
        node = event.node
        node.absorbed = self._surface.span(event.first_seq, event.last_seq)
        if not node.absorbed:
            raise NotOnSurfaceError(event.seq)
        old = node.absorbed[-1]
        node.turn = old.turn
        if node.role is Role.TOOL:
            node.first_logged, node.caller, node.call = old.original, old.caller, old.call
            # DSH allows a result no mark of ours, so a restored one is known by having an earlier text again.
            node.is_restored = any(node.digest == form.digest for form in earlier_outputs(old)) and (
                old.is_placeholder or node.length > old.length
            )
            node.is_placeholder = (node.is_placeholder or old.is_placeholder) and not node.is_restored
        else:
            node.is_restored = node.origin is Origin.RESTORED
            node.coverage = coverage_of(node.absorbed)
        self._surface.place(node)

    def end_nested_call(self, event: NestedCallEnded) -> None:
        if pair := self._unanswered.get(event.root_call_id):
            pair[1].nested = pair[1].nested or []
            pair[1].nested.append(event.use)

    def offload_images(self, event: ImagesOffloaded) -> None:
        """A rewritten result must carry the mark over, or its images would return to the request."""
        for seq, positions in event.images:
            if node := self._surface.logged.get(seq):
                for position, image in enumerate(node.images):
                    image.is_offloaded |= position in positions
