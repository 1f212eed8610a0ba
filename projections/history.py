"""Folds the audit history: who removed what. It needs no surface, so it is cheap to run alone."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field

from dsh_ebb.domain.log import sources
from dsh_ebb.domain.log.events import (
    CompactionEnded,
    CompactionStarted,
    Event,
    MessageLogged,
    Role,
    SeedEnded,
    SpanPriced,
    ToolCalled,
)
from dsh_ebb.domain.log.writes import ID_PREFIX
from dsh_ebb.domain.operations import Actor, Kind, Operation
from dsh_ebb.domain.shake.aggregate import Phase, Shake, Shakes
from dsh_ebb.domain.shake.orders import Mode, Trigger
from dsh_ebb.domain.shake.placeholders import refs_in_rewrite
from dsh_ebb.domain.tiers.blocks import parse_heading
from dsh_ebb.projections.surface import node_of

_EBBING_CONTEXT_ID_PREFIX = "ic-"
_ACTORS = {Trigger.USER: Actor.USER, Trigger.COMPRESS: Actor.MODEL}


@dataclass(slots=True)
class _Entry:
    id: str
    kind: Kind
    actor: Actor
    seq: int
    time: int
    status: Phase = Phase.COMPLETED
    reason: str | None = None
    cause: str | None = None
    ended_seq: int | None = None
    ended_time: int | None = None
    messages: int = 0
    tokens_freed: int = 0
    tokens_expected: int | None = None
    tools: Counter[str] = field(default_factory=Counter)

    def add(self, removal: "_Entry") -> None:
        self.messages += removal.messages
        self.tokens_freed += removal.tokens_freed
        self.tools.update(removal.tools)


class History:
    def __init__(self) -> None:
        self._removals: list[_Entry] = []
        self._transactions: list[_Entry] = []
        self._tool_by_call: dict[str, str] = {}
        self._tool_by_seq: dict[int, str] = {}
        self._priced: SpanPriced | None = None
        self._forked_at = -1

    def apply(self, event: Event) -> None:
        """Events of other types, and appended messages other than results, may be left out."""
        match event:
            case MessageLogged():
                if event.replaces and event.message.role is not Role.SYSTEM:
                    self._replacement(event)
                elif event.message.role is Role.TOOL:
                    self._tool_by_seq[event.seq] = self._tool_by_call.pop(event.message.tool_call_id, "")
            case ToolCalled():
                self._tool_by_call[event.call_id] = event.name
            case SpanPriced():
                self._priced = event
            case CompactionStarted():
                self._transactions.append(_transaction(event))
            case CompactionEnded():
                self._close(event, Phase.FAILED)
            case SeedEnded():
                self._close(event, Phase.INHERITED if event.inherited else Phase.FAILED)
                self._forked_at = event.seq if event.inherited else self._forked_at

    def operations(self, session_id: str, shakes: Shakes) -> list[Operation]:
        """Oldest first. A shake's figures come from the replacements within its lifetime."""
        recorded = [_shake(shake) for shake in shakes.all]
        starts, unrecorded = [shake.seq for shake in recorded], list[_Entry]()
        for removal in self._removals:
            index = bisect_right(starts, removal.seq) - 1
            if removal.kind is Kind.SHAKE and index >= 0 and _was_open(recorded[index], removal.seq):
                recorded[index].add(removal)
            else:
                _join_or_append(unrecorded, removal)
        entries = sorted([*recorded, *unrecorded, *self._transactions], key=lambda entry: entry.seq)
        return [
            Operation.model_validate(
                {name: getattr(entry, name) for name in _Entry.__slots__}
                | {"session": session_id, "inherited": entry.seq < self._forked_at}
            )
            for entry in entries
        ]

    def _replacement(self, event: MessageLogged) -> None:
        priced = self._priced if self._priced and self._priced.seq == event.seq - 1 else None
        node, (kind, actor) = node_of(event, 0), _author(event)
        # Without a price before it, the host's own pressure figure sees no saving either.
        covered = priced.seqs if priced else [seq for seq in event.source_event_seqs if isinstance(seq, int)]
        removal = _Entry(f"{kind}-{event.time}-{event.seq}", kind, actor, event.seq, event.time)
        removal.ended_seq, removal.ended_time, removal.messages = event.seq, event.time, len(covered)
        removal.tokens_freed = priced.tokens - node.tokens if priced else 0
        removal.tools.update(filter(None, (self._tool_by_seq.pop(seq, "") for seq in covered)))
        if node.role is Role.TOOL:
            self._tool_by_seq[event.seq] = next(iter(removal.tools), "")
        transaction = self._transactions[-1] if self._transactions else None
        if transaction and transaction.id == event.message.source.get("compactionId"):
            # Only the replacement counts: a transaction can end in an error and still have landed.
            transaction.add(removal)
            transaction.status = Phase.COMPLETED
            if heading := parse_heading(node.words):
                transaction.reason = f"L{heading.tier}"
        else:
            self._removals.append(removal)

    def _close(self, event: Event, unless_landed: Phase) -> None:
        if self._transactions and (last := self._transactions[-1]).ended_seq is None:
            last.ended_seq, last.ended_time = event.seq, event.time
            last.status = unless_landed if last.status is Phase.EXECUTING else last.status


def _author(event: MessageLogged) -> tuple[Kind, Actor]:
    kind = event.message.source_kind
    if event.message.role is Role.TOOL:
        return (Kind.SHAKE, Actor.OTHER) if refs_in_rewrite(event.message) else (Kind.PRUNE, Actor.HOST)
    if kind in sources.CALL_NOTES:
        return Kind.FOLD, Actor.MODEL if kind == sources.CALL_NOTE else Actor.EBBING_CONTEXT
    return Kind.SHAKE if kind in sources.EXCERPTS else Kind.REPLACE, Actor.OTHER


def _transaction(event: CompactionStarted) -> _Entry:
    if event.id.startswith(ID_PREFIX):
        kind, actor = Kind.COMPRESS, Actor.MODEL
    elif event.id.startswith(_EBBING_CONTEXT_ID_PREFIX):
        kind, actor = Kind.COMPRESS, Actor.EBBING_CONTEXT
    else:
        kind, actor = Kind.COMPACT, Actor.HOST
    return _Entry(
        event.id, kind, actor, event.seq, event.time, Phase.EXECUTING, event.command_id and "command"
    )


def _shake(shake: Shake) -> _Entry:
    return _Entry(
        id=shake.id,
        kind=Kind.DEEP_SHAKE if shake.mode is Mode.DEEP else Kind.SHAKE,
        actor=Actor.DSH_SHAKE if shake.by_dsh_shake else _ACTORS.get(shake.trigger, Actor.AUTO),
        seq=shake.seq,
        time=shake.time,
        status=shake.phase,
        reason="command" if shake.trigger is Trigger.USER else shake.trigger.value,
        cause=shake.cause,
        ended_seq=shake.ended_seq,
        ended_time=shake.ended_time,
        tokens_expected=shake.expected_tokens,
    )


def _was_open(shake: _Entry, seq: int) -> bool:
    return shake.ended_seq is None or seq < shake.ended_seq


def _join_or_append(entries: list[_Entry], removal: _Entry) -> None:
    """Back-to-back replacements of one kind, each with its price, are one pass."""
    last = entries[-1] if entries else None
    if not last or last.kind is not removal.kind or last.ended_seq != removal.seq - 2:
        last = _Entry(removal.id, removal.kind, removal.actor, removal.seq, removal.time)
        entries.append(last)
    last.add(removal)
    last.ended_seq, last.ended_time = removal.seq, removal.time
