"""The one gate that every batch passes. It costs what the batch covers, not what the log holds.

Each event is judged where it will stand, so every prefix of an accepted batch reopens too.
"""

from collections.abc import Iterable
from dataclasses import replace

from dsh_ebb.domain.errors import IllegalWriteError
from dsh_ebb.domain.log.events import (
    CompactionEnded,
    CompactionStarted,
    Event,
    MessageLogged,
    RecordLogged,
    Role,
    SpanPriced,
    parse_event,
)
from dsh_ebb.domain.log.nodes import total_tokens
from dsh_ebb.domain.log.position import Position
from dsh_ebb.domain.log.rules import unpairing, violation
from dsh_ebb.domain.log.surface import Surface
from dsh_ebb.domain.model import Json


def check_batch(writes: Iterable[Json], position: Position, surface: Surface) -> None:
    at = replace(position)
    covered: set[int] = set()
    for write in writes:
        event = parse_event(write | {"seq": at.next_seq})
        fault = violation(event, at, surface) or unpairing(event, surface)
        if fault := fault or _breach(event, at, surface, covered):
            raise IllegalWriteError(f"{event.type} at seq {event.seq}: {fault}")
        if isinstance(event, MessageLogged) and at.priced:
            covered.update(at.priced.seqs)
        at.advance(event)
    if at.priced or (at.compaction and at.compaction is not position.compaction):
        raise IllegalWriteError("the batch leaves a price or a transaction open")


def _breach(event: Event, at: Position, surface: Surface, covered: set[int]) -> str | None:
    """Our own rules, stricter than the host's."""
    match event:
        case SpanPriced():
            if not covered.isdisjoint(event.seqs):
                return "the batch has already replaced part of this range"
            if event.tokens != total_tokens(surface.logged[seq] for seq in event.seqs):
                return "the price is not the host's estimate"
            if not event.is_summary and any(surface.logged[seq].is_prompt for seq in event.seqs):
                return "the user's words may leave only through a summary"
            return None
        case MessageLogged():
            return _breach_by_message(event, at, surface)
        case RecordLogged() | CompactionStarted() | CompactionEnded():
            return None
    return "we never write this type"


def _breach_by_message(event: MessageLogged, at: Position, surface: Surface) -> str | None:
    if not surface.head:
        return "there is no system prompt yet"
    if not event.message.content:
        return "the message is empty"
    if event.replaces:
        return None if at.priced else "the replacement has no price before it"
    if event.message.role is not Role.USER:
        return "we append only user-role messages"
    return "a tool call is waiting for its result" if _awaits_result(surface) else None


def _awaits_result(surface: Surface) -> bool:
    step = surface.last_speaker
    return step is not None and len(step.results) < len(step.calls)
