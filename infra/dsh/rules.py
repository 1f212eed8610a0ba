"""The rules that DSH applies on reopening a log, though not on appending to it.

These are the ones that our own writes could break. The guard holds each batch to them, and `verify` a whole
log. The rest are in `reopening`.
"""

from collections.abc import Iterable, Sequence

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.conversation.events import (
    Event,
    MessageAppended,
    MessagesReplaced,
    SpanCounted,
    SummaryEnded,
    SummaryStarted,
)
from dsh_ebb.domain.conversation.nodes import Origin, Role, keeps_calls_paired
from dsh_ebb.domain.conversation.surface import Position, Surface


def violation(row: Json, event: Event, at: Position, surface: Surface) -> str | None:
    """Why DSH would not reopen a log with this row next, if there is a reason."""
    match event:
        case MessageAppended():
            return _of_message(row, event, at, surface)
        case MessagesReplaced():
            return _of_message(row, event, at, surface) or _of_replacement(row, event, at, surface)
        case SpanCounted():
            return _of_count(event, at, surface)
        case SummaryStarted() | SummaryEnded():
            return _of_transaction(event, at)
    return None


def unpairing(event: Event, surface: Surface) -> str | None:
    """Why DSH would reopen a log with this event next and then fail every request."""
    if not isinstance(event, MessagesReplaced) or event.node.role is Role.TOOL:
        return None
    span = surface.span(event.first_seq, event.last_seq)
    return None if keeps_calls_paired(span) else "the replacement separates a tool call from its result"


def cited_seqs(entries: Iterable[int | Sequence[int]], before: int) -> set[int] | None:
    """The events that a `sourceEventSeqs` names, or None unless they are distinct earlier ones.

    A pair stands for an inclusive run, and a list that holds a run must ascend.
    """
    seqs: list[int] = []
    has_run = False
    for entry in entries:
        first, last = entry if isinstance(entry, list | tuple) else (entry, entry)
        if type(first) is not int or type(last) is not int or not 0 <= first <= last < before:
            return None
        seqs += range(first, last + 1)
        has_run |= not isinstance(entry, int)
        if len(seqs) > before:
            return None
    cited = set(seqs)
    return None if len(cited) < len(seqs) or (has_run and seqs != sorted(seqs)) else cited


def _of_message(
    row: Json, event: MessageAppended | MessagesReplaced, at: Position, surface: Surface
) -> str | None:
    node = event.node
    if not node.message_id or not node.label:
        return "the message lacks an id or a source"
    if not row["type"].startswith(f"{node.role}/"):
        return "the message's role is not that of its event type"
    if node.label == "plugin":
        return "the source kind `plugin` is retired"
    if node.role is Role.SYSTEM and surface.first and not surface.head:
        return "another message came before the system prompt"
    rewrites_result = node.role is Role.TOOL and isinstance(event, MessagesReplaced)
    if node.role is not Role.USER and not at.in_step and not rewrites_result:
        return "only a user message may be logged outside a step"
    return None


def _of_replacement(row: Json, event: MessagesReplaced, at: Position, surface: Surface) -> str | None:
    node, span = event.node, surface.span(event.first_seq, event.last_seq)
    if not span:
        return "the replaced range is not on the surface"
    cited = cited_seqs(row.get("sourceEventSeqs", ()), before=event.seq)
    if cited is None or not cited.issuperset(old.seq for old in span):
        return "the replacement does not cite each node that it covers once, or cites a later event"
    if at.counted and (at.counted.first_seq, at.counted.last_seq) != (event.first_seq, event.last_seq):
        return "the replacement follows the price of another range"
    if at.counted and node.role is Role.SYSTEM:
        return "a system message replaces a priced range"
    if span[0] is surface.head and (node.role is not Role.SYSTEM or len(span) > 1):
        return "the replacement covers the system prompt"
    if node.role is Role.TOOL:
        if not at.in_turn:
            return "a tool result is replaced outside a turn"
        same = len(span) == 1 and span[0].role is Role.TOOL and span[0].message_id == node.message_id
        return None if same else "a tool result replaces something other than itself"
    if node.origin is Origin.SUMMARY and not _owns(at, event.summary_id):
        return "the checkpoint is outside its transaction"
    return "an assistant message replaces others" if node.role is Role.ASSISTANT else None


def _owns(at: Position, summary_id: str | None) -> bool:
    return at.summary is not None and at.summary.id == summary_id


def _of_count(event: SpanCounted, at: Position, surface: Surface) -> str | None:
    span = surface.span(event.first_seq, event.last_seq)
    if not span or event.seqs != [node.seq for node in span]:
        return "the shadowed seqs are not a stretch of the surface"
    if span[0] is surface.head:
        return "the shadowed range covers the system prompt"
    if event.is_summary and (not _owns(at, event.summary_id) or at.has_summarised):
        return "the summary is not the first in an open transaction"
    if event.is_summary and at.summary and at.summary.turn != at.open_turn:
        return "the summary is not in the turn of its transaction"
    return None


def _of_transaction(event: SummaryStarted | SummaryEnded, at: Position) -> str | None:
    if event.turn != at.open_turn:
        return "the transaction does not name the open turn"
    if isinstance(event, SummaryStarted):
        return "another transaction is open" if at.summary else None
    if not _owns(at, event.id):
        return "no such transaction is open"
    return None if event.failed or at.has_summarised else "the transaction succeeds without a summary"
