"""The context in outline, for a person to browse: its summaries and turns, and its largest messages."""

import heapq
from dataclasses import dataclass
from itertools import groupby

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.conversation.nodes import STAND_INS, Node, Origin, Role, digest_of_span
from dsh_ebb.domain.conversation.refs import ref_of
from dsh_ebb.domain.conversation.stand_ins import holder_of
from dsh_ebb.domain.shake.targets import is_summarised
from dsh_ebb.services.contents import is_sent
from dsh_ebb.services.session import OpenSession


class LeftTheContextError(RefusedError):
    """The page asked for something that it listed before the context changed."""


@dataclass(frozen=True)
class Turn:
    number: int
    messages: list[Node]

    @property
    def name(self) -> str:
        return f"T{self.number}"

    @property
    def prompt(self) -> Node | None:
        return next((node for node in self.messages if node.origin is Origin.PROMPT), None)


def outline(session: OpenSession) -> list[Node | Turn]:
    """In the order in which the model reads it. The system prompt and each summary stand alone."""
    surface = session.state.surface
    runs = groupby(filter(is_sent, surface), lambda n: n if n.heading or n is surface.head else n.turn)
    return [key if isinstance(key, Node) else Turn(key, list(nodes)) for key, nodes in runs]


def messages_of_turn(session: OpenSession, name: str) -> list[Node]:
    turns = (entry for entry in outline(session) if isinstance(entry, Turn) and entry.name == name)
    return [node for turn in turns for node in turn.messages]


def largest(session: OpenSession, count: int) -> list[Node]:
    return heapq.nlargest(count, filter(is_sent, session.state.surface), key=lambda node: node.tokens)


def message(session: OpenSession, message_id: str) -> Node:
    if not (node := session.state.surface.by_id.get(message_id)):
        raise LeftTheContextError
    return node


def pins_by_message(session: OpenSession) -> dict[Node, str]:
    """The target of the pin that holds each pinned message. A pin on a ref wins over one on its turn."""
    pins = sorted(session.state.surface.pins.values(), key=lambda pin: not pin.is_turn)
    held = ((node, pin) for pin in pins for node in pin.messages if node.heading or not is_summarised(node))
    return {holder_of(node): pin.target for node, pin in held}


def target_of(node: Node) -> str | None:
    """The ref by which a message can be pinned or shaken."""
    if node.role in (Role.SYSTEM, Role.DEVELOPER) or node.origin is Origin.NOTICE:
        return None
    if node.origin in STAND_INS and node.absorbed:
        return ref_of(digest_of_span(node.absorbed))
    parts = node.original.parts
    return max(parts, key=lambda part: part.length).ref if parts else None
