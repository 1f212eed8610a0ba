"""The rules that the host applies on reopening a log, though not on appending to it.

The guard holds our batches to them, and `verify` a whole log.
"""

from dsh_ebb.domain.log import sources
from dsh_ebb.domain.log.events import (
    CompactionEnded,
    CompactionStarted,
    Event,
    MessageLogged,
    OtherEvent,
    Replace,
    Role,
    SpanPriced,
    StepEnded,
    StepStarted,
    TurnEnded,
    TurnStarted,
)
from dsh_ebb.domain.log.host_types import OTHER_HOST_TYPES
from dsh_ebb.domain.log.nodes import Node
from dsh_ebb.domain.log.position import Position
from dsh_ebb.domain.log.surface import Surface


def violation(event: Event, at: Position, surface: Surface) -> str | None:
    """Why the host could not go on from a log with this event next, if there is a reason."""
    match event:
        case MessageLogged():
            return _of_message(event, at, surface) or _of_replacement(event, at, surface)
        case SpanPriced():
            return _of_price(event, at, surface)
        case CompactionStarted() | CompactionEnded():
            return _of_transaction(event, at)
        case TurnStarted() | TurnEnded() | StepStarted() | StepEnded():
            return _of_boundary(event, at)
        case OtherEvent(ignorable=False) if event.type not in OTHER_HOST_TYPES:
            return "its type is unknown to DSH"
    return None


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
    if not _cites(event, span):
        return "the replacement does not cite each node that it covers once, or cites a later event"
    if at.priced and not _same_ends(at.priced, ends):
        return "the replacement follows the price of another range"
    if span[0] is surface.head and (message.role is not Role.SYSTEM or len(span) > 1):
        return "the replacement covers the system prompt"
    if message.role is Role.TOOL:
        if not at.in_turn:
            return "a tool result is replaced outside a turn"
        same = len(span) == 1 and span[0].role is Role.TOOL and span[0].message_id == message.id
        return None if same else "a tool result replaces something other than itself"
    if message.source_kind == sources.CHECKPOINT and not _owns(at, message.source.get("compactionId")):
        return "the checkpoint is outside its transaction"
    if message.role is Role.ASSISTANT or not keeps_calls_paired(span):
        return "the replacement separates a tool call from its result"
    return None


def _cites(event: MessageLogged, span: tuple[Node, ...]) -> bool:
    cited: set[int] = set()
    for entry in event.source_event_seqs:
        first, last = (entry, entry) if isinstance(entry, int) else entry
        if first < 0 or last >= event.seq or not cited.isdisjoint(range(first, last + 1)):
            return False
        cited.update(range(first, last + 1))
    return cited.issuperset(node.seq for node in span)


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
    return None


def _of_transaction(event: CompactionStarted | CompactionEnded, at: Position) -> str | None:
    if event.turn != at.open_turn:
        return "the transaction does not name the open turn"
    if isinstance(event, CompactionStarted):
        return "another transaction is open" if at.compaction else None
    if not _owns(at, event.id):
        return "no such transaction is open"
    return "the transaction succeeds without a summary" if event.error is None and not at.summarised else None


def _of_boundary(event: TurnStarted | TurnEnded | StepStarted | StepEnded, at: Position) -> str | None:
    match event:
        case TurnStarted():
            in_order = not at.in_turn and event.turn == at.last_turn + 1
        case TurnEnded():
            in_order = at.in_turn and not at.in_step
        case StepStarted():
            in_order = at.in_turn and not at.in_step and event.step == at.last_step + 1
        case StepEnded():
            in_order = at.in_step
    return None if in_order else "turns and steps do not open and close in order"
