"""The one gate that every batch passes. It costs what the batch covers, not what the log holds.

Each row is judged where it will stand, so DSH also reopens a log that holds only the start of a batch.
"""

from collections.abc import Iterable
from dataclasses import replace

from dsh_ebb.domain.base.errors import IllegalWriteError
from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.conversation.events import (
    Event,
    MessageAppended,
    MessagesReplaced,
    SpanCounted,
    SummaryEnded,
    SummaryStarted,
)
from dsh_ebb.domain.conversation.nodes import Origin, Role, total_tokens
from dsh_ebb.domain.conversation.surface import Position, Surface
from dsh_ebb.infra.dsh.from_rows import RecordLogged, RowReader
from dsh_ebb.infra.dsh.rows import Header
from dsh_ebb.infra.dsh.rules import unpairing, violation


def check_batch(batch: Iterable[Json], header: Header, position: Position, surface: Surface) -> None:
    at, reader = replace(position), RowReader(header)
    covered: set[int] = set()
    for row in batch:
        event = reader.read(row | {"seq": at.next_seq})
        fault = violation(row, event, at, surface) or unpairing(event, surface)
        if fault := fault or _breach(event, at, surface, covered):
            raise IllegalWriteError(f"{row['type']} at seq {event.seq}: {fault}")
        if isinstance(event, MessagesReplaced) and at.counted:
            covered.update(at.counted.seqs)
        at.advance(event)
    if at.counted or (at.summary and at.summary is not position.summary):
        raise IllegalWriteError("the batch leaves a price or a transaction open")


def _breach(event: Event, at: Position, surface: Surface, covered: set[int]) -> str | None:
    """Our own rules, which are stricter than DSH's."""
    match event:
        case SpanCounted():
            span = [surface.logged[seq] for seq in event.seqs]
            if not covered.isdisjoint(event.seqs):
                return "the batch has already replaced part of this range"
            if event.tokens != total_tokens(span):
                return "the price is not the host's estimate"
            if not event.is_summary and any(node.origin is Origin.PROMPT for node in span):
                return "the user's words may leave only through a summary"
            return None
        case MessageAppended() | MessagesReplaced():
            return _breach_by_message(event, at, surface)
        case RecordLogged() | SummaryStarted() | SummaryEnded():
            return None
    return "we never write this type"


def _breach_by_message(
    event: MessageAppended | MessagesReplaced, at: Position, surface: Surface
) -> str | None:
    if not surface.head:
        return "there is no system prompt yet"
    if event.node.is_empty:
        return "the message is empty"
    if isinstance(event, MessagesReplaced):
        return None if at.counted else "the replacement has no price before it"
    if event.node.role is not Role.USER:
        return "we append only user-role messages"
    step = surface.last_speaker
    return "a tool call is waiting for its result" if step and len(step.results) < len(step.calls) else None
