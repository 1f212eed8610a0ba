"""The rules that the host applies on reopening a log, though not on appending to it.

These are the ones that our own writes could break: the guard holds each batch to them, and `verify` a whole
log. The rest are in `reopening`.
"""

from collections.abc import Iterable, Sequence

from dsh_ebb.domain.log import sources
from dsh_ebb.domain.log.events import (
    CompactionEnded,
    CompactionStarted,
    Event,
    MessageLogged,
    Replace,
    Role,
    SpanPriced,
)
from dsh_ebb.domain.log.nodes import Node
from dsh_ebb.domain.log.position import Position
from dsh_ebb.domain.log.surface import Surface


def violation(event: Event, at: Position, surface: Surface) -> str | None:
    """Why the host would not reopen a log with this event next, if there is a reason."""
    match event:
        case MessageLogged():
            return _of_message(event, at, surface) or _of_replacement(event, at, surface)
        case SpanPriced():
            return _of_price(event, at, surface)
        case CompactionStarted() | CompactionEnded():
            return _of_transaction(event, at)
    return None


def unpairing(event: Event, surface: Surface) -> str | None:
    """Why the host would reopen a log with this event next and then fail every request."""
    if not isinstance(event, MessageLogged) or not event.replaces or event.message.role is Role.TOOL:
        return None
    span = surface.span(event.replaces.start_seq, event.replaces.end_seq)
    return None if keeps_calls_paired(span) else "the replacement separates a tool call from its result"


def cited_seqs(entries: Iterable[int | Sequence[int]], before: int) -> set[int] | None:
    """The events that a `sourceEventSeqs` names, or None unless they are distinct earlier ones.

    A pair stands for an inclusive run, and a list that holds a run must ascend.
    """
    seqs: list[int] = []
    has_run = False
    for entry in entries:
        first, last = (entry, entry) if isinstance(entry, int) else entry
        if not 0 <= first <= last < before or len(seqs) > before:
            return None
        seqs += range(first, last + 1)
        has_run |= not isinstance(entry, int)
    cited = set(seqs)
    return None if len(cited) < len(seqs) or (has_run and seqs != sorted(seqs)) else cited


def keeps_calls_paired(span: tuple[Node, ...]) -> bool:
    """A call without its result, or the reverse, fails every later request."""
    calls = {call for node in span if node.role is Role.ASSISTANT for call in node.calls}
    answered = {node.call for node in span if node.role is Role.TOOL}
    return calls == answered


def _of_message(event: MessageLogged, at: Position, surface: Surface) -> str | None:
    message = event.message
    if not message.id or not message.source_kind:
        return "the message lacks an id or a source"
    if not event.type.startswith(f"{message.role}/"):
        return "the message's role is not that of its event type"
    if message.source_kind == "plugin":
        return "the source kind `plugin` is retired"
    if message.role is Role.SYSTEM and surface.first and not surface.head:
        return "another message came before the system prompt"
    if message.role is not Role.USER and not at.in_step and not _rewrites_result(event):
        return "only a user message may be logged outside a step"
    return None


def _rewrites_result(event: MessageLogged) -> bool:
    return event.message.role is Role.TOOL and event.replaces is not None


def _of_replacement(event: MessageLogged, at: Position, surface: Surface) -> str | None:
    ends, message = event.replaces, event.message
    if ends is None:
        return None
    span = surface.span(ends.start_seq, ends.end_seq)
    if not span:
        return "the replaced range is not on the surface"
    cited = cited_seqs(event.source_event_seqs, before=event.seq)
    if cited is None or not cited.issuperset(node.seq for node in span):
        return "the replacement does not cite each node that it covers once, or cites a later event"
    if at.priced and not _same_ends(at.priced, ends):
        return "the replacement follows the price of another range"
    if at.priced and message.role is Role.SYSTEM:
        return "a system message replaces a priced range"
    if span[0] is surface.head and (message.role is not Role.SYSTEM or len(span) > 1):
        return "the replacement covers the system prompt"
    if message.role is Role.TOOL:
        if not at.in_turn:
            return "a tool result is replaced outside a turn"
        same = len(span) == 1 and span[0].role is Role.TOOL and span[0].message_id == message.id
        return None if same else "a tool result replaces something other than itself"
    if message.source_kind == sources.CHECKPOINT and not _owns(at, message.source.get("compactionId")):
        return "the checkpoint is outside its transaction"
    return "an assistant message replaces others" if message.role is Role.ASSISTANT else None


def _same_ends(price: SpanPriced, ends: Replace) -> bool:
    return (price.start, price.end) == (ends.start_seq, ends.end_seq)


def _owns(at: Position, compaction_id: object) -> bool:
    return at.compaction is not None and at.compaction.id == compaction_id


def _of_price(event: SpanPriced, at: Position, surface: Surface) -> str | None:
    span = surface.span(event.start, event.end)
    if not span or event.seqs != [node.seq for node in span]:
        return "the shadowed seqs are not a stretch of the surface"
    if span[0] is surface.head:
        return "the shadowed range covers the system prompt"
    if event.is_summary and (not _owns(at, event.compaction_id) or at.summarised):
        return "the summary is not the first in an open transaction"
    if event.is_summary and at.compaction and at.compaction.turn != at.open_turn:
        return "the summary is not in the turn of its transaction"
    return None


def _of_transaction(event: CompactionStarted | CompactionEnded, at: Position) -> str | None:
    if event.turn != at.open_turn:
        return "the transaction does not name the open turn"
    if isinstance(event, CompactionStarted):
        return "another transaction is open" if at.compaction else None
    if not _owns(at, event.id):
        return "no such transaction is open"
    failed = "error" in event.model_fields_set  # To the host, even a null error is a failure.
    return None if failed or at.summarised else "the transaction succeeds without a summary"
