"""What has left the context: each original text once, with the operation that took it."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass

from dsh_ebb.domain.audit import Actor, AuditEntry, Kind
from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.base.text import one_line
from dsh_ebb.domain.conversation.nodes import STAND_INS, Attachment, Node, Part, PartKind
from dsh_ebb.domain.conversation.stand_ins import holder_of, originals_of
from dsh_ebb.domain.conversation.surface import Surface
from dsh_ebb.domain.recall.reading import source_of
from dsh_ebb.services.contents import attached, kind_of
from dsh_ebb.services.session import OpenSession

_OPENING = 60


class Operation(Frozen):
    """The fields are those of its entry in the audit."""

    id: str
    kind: Kind
    actor: Actor
    seq: int
    time_ms: int


class RemovedItem(Frozen):
    ref: str | None
    """None for what cannot be read back, such as an attached file."""
    seq: int
    """Of the message that first held it."""
    turn: int
    kind: str
    """`reasoning`, `tool-call`, the kind of an attachment, or else the kind of its message."""
    source: str
    tokens: int
    length: int | None = None
    """In code points, if it is text."""
    opening: str = ""
    """Its first words, unless it is a call or a result."""
    still_quoted: bool = False
    """The excerpt that took its place is in the context, and holds all of it."""
    operation: Operation | None
    """None where DSH rewrote a system message, which the audit does not count as an operation."""


class Removed(Frozen):
    session: str
    items: list[RemovedItem]
    """In the order of the conversation."""

    @property
    def tokens(self) -> int:
        return sum(item.tokens for item in self.items)


@dataclass(frozen=True, slots=True)
class _Departure:
    content: Part | Attachment
    original: Node
    replacement: Node


def removed(session: OpenSession) -> Removed:
    surface, operations = session.state.surface, session.replay.operation_by_replacement
    departures = sorted(_departures(surface), key=_reading_order)
    items = [_item(gone, operations, surface.workspace) for gone in departures]
    return Removed(session=session.replay.header.id, items=items)


def newest_out_of_sight(session: OpenSession, page: slice, by: str = "") -> tuple[list[RemovedItem], int]:
    """One page of what no excerpt quotes, and how many items there are. `by` is the id of an operation."""
    surface, operations = session.state.surface, session.replay.operation_by_replacement
    departures = [gone for gone in _departures(surface) if not _is_quoted(gone)]
    if by:
        replacements = {seq for seq, operation in operations.items() if operation.id == by}
        departures = [gone for gone in departures if gone.replacement.seq in replacements]
    departures.sort(key=_reading_order, reverse=True)
    return [_item(gone, operations, surface.workspace) for gone in departures[page]], len(departures)


def _departures(surface: Surface) -> Iterable[_Departure]:
    """A rewritten result or restored history may hold original content, which can then leave later."""
    gone: dict[Hashable, _Departure] = {}
    for replacement in (node for node in surface.logged.values() if node.absorbed):
        for old in replacement.absorbed:
            for original in _originals_shown_by(old):
                for key, content in _content_of(original).items():
                    gone.setdefault(key, _Departure(content, original, replacement))
        for key in (*_content_of(replacement), *replacement.quotes):
            gone.pop(key, None)
    return gone.values()


def _originals_shown_by(node: Node) -> Iterable[Node]:
    if node.quotes:
        return originals_of([node])
    return [] if node.origin in STAND_INS else [node.original]


def _content_of(node: Node) -> dict[Hashable, Part | Attachment]:
    """Each piece under a key that it keeps when a rewritten result carries it over."""
    content: dict[Hashable, Part | Attachment] = {part.ref: part for part in node.parts if part.length}
    content.update(((node.message_id, n), attachment) for n, attachment in enumerate(node.attachments))
    return content


def _reading_order(departure: _Departure) -> tuple[int, int, int]:
    """A summary follows the messages that it covered."""
    node = departure.original
    return node.coverage.last_seq if node.coverage else node.seq, node.seq, departure.content.block


def _operation(entry: AuditEntry) -> Operation:
    return Operation(id=entry.id, kind=entry.kind, actor=entry.actor, seq=entry.seq, time_ms=entry.time_ms)


def _item(departure: _Departure, operations: Mapping[int, AuditEntry], workspace: str) -> RemovedItem:
    content, node = departure.content, departure.original
    entry = operations.get(departure.replacement.seq)
    operation = _operation(entry) if entry else None
    if isinstance(content, Attachment):
        named = attached(content)
        return RemovedItem(
            ref=node.ref_of_image(content) if content.kind == "image" else None,
            seq=node.seq,
            turn=node.turn,
            kind=named.kind,
            source=named.name,
            tokens=content.tokens,
            operation=operation,
        )
    return RemovedItem(
        ref=content.ref,
        seq=node.seq,
        turn=node.turn,
        kind=(kind_of(node) if content.kind is PartKind.TEXT else content.kind).value,
        source=source_of(node, content, workspace),
        tokens=content.tokens,
        length=content.length,
        opening="" if content.tool or node.call else _opening(node, content),
        still_quoted=_is_quoted(departure),
        operation=operation,
    )


def _opening(node: Node, part: Part) -> str:
    return one_line(node.heading.title if node.heading else part.text, _OPENING)


def _is_quoted(departure: _Departure) -> bool:
    part = departure.content
    if departure.original.call or isinstance(part, Attachment) or part.kind is not PartKind.TEXT:
        return False
    holder = holder_of(departure.replacement)
    return holder.origin in STAND_INS and any(part.data in shown.data for shown in holder.parts)
