"""Builds the audit history: who removed what, when, and with what saving."""

from bisect import bisect_right
from dataclasses import replace

from dsh_ebb.domain.audit import Actor, AuditEntry, Kind, Status
from dsh_ebb.domain.conversation.events import (
    Event,
    MessagesReplaced,
    Reopened,
    SpanCounted,
    SummaryEnded,
    SummaryStarted,
)
from dsh_ebb.domain.conversation.nodes import Origin, Role
from dsh_ebb.domain.shake.lifecycle import Shake, Shakes, Trigger
from dsh_ebb.domain.shake.pins import Pinned, PinRecord, Pins
from dsh_ebb.domain.shake.plans import Mode, Reversal

_ACTORS = {Trigger.USER: Actor.USER, Trigger.COMPRESS: Actor.MODEL, Trigger.ADOPTED: Actor.DSH_SHAKE}
_KINDS = {Origin.EXCERPT: Kind.SHAKE, Origin.RESTORED: Kind.RESTORE, Origin.CALL_NOTE: Kind.FOLD}
_KINDS_OF_MODE = {
    Mode.PLAIN: Kind.SHAKE,
    Mode.DEEP: Kind.DEEP_SHAKE,
    Reversal.UNDO: Kind.UNDO,
    Reversal.RESTORE: Kind.RESTORE,
}
_KINDS_OF_SUMMARY = {Actor.HOST: Kind.COMPACT, Actor.USER: Kind.CORRECT}
_PUTTING_BACK = (Kind.UNDO, Kind.RESTORE)


class AuditProjection:
    def __init__(self) -> None:
        self._removals: list[AuditEntry] = []
        self._summaries: list[AuditEntry] = []
        self._summary_by_replacement: dict[int, AuditEntry] = {}
        self._counted: SpanCounted | None = None
        self._forked_at = -1

    def apply(self, event: Event) -> None:
        """It needs no surface, so the events that it has no case for may be left out."""
        match event:
            case MessagesReplaced() if event.node.role is not Role.SYSTEM:
                self._replacement(event)
            case SpanCounted():
                self._counted = event
            case SummaryStarted():
                kind = _KINDS_OF_SUMMARY.get(event.actor, Kind.COMPRESS)
                entry = AuditEntry(event.id, kind, event.actor, Status.EXECUTING, event.seq, event.time)
                entry.reason = "command" if event.by_command else None
                self._summaries.append(entry)
            case SummaryEnded():
                self._close(event, Status.FAILED)
            case Reopened():
                self._close(event, Status.INHERITED if event.is_fork else Status.FAILED)
                self._forked_at = event.seq if event.is_fork else self._forked_at

    def entries(self, shakes: Shakes, pins: Pins, session: str, workspace: str | None) -> list[AuditEntry]:
        """Oldest first."""
        operations, _ = self._grouped(shakes)
        operations += map(_entry_of_pin, pins.changes)
        return [
            replace(entry, session=session, workspace=workspace, inherited=entry.seq < self._forked_at)
            for entry in sorted(operations, key=lambda entry: entry.seq)
        ]

    def by_replacement(self, shakes: Shakes) -> dict[int, AuditEntry]:
        """The operation that each replacement belongs to, by the replacement's seq."""
        _, owners = self._grouped(shakes)
        return owners

    def _grouped(self, shakes: Shakes) -> tuple[list[AuditEntry], dict[int, AuditEntry]]:
        """A shake's figures come from the replacements that were logged while it was open."""
        owners = dict(self._summary_by_replacement)
        recorded = [_entry_of(shake) for shake in shakes.all]
        starts, passes = [shake.seq for shake in recorded], list[AuditEntry]()
        for removal in self._removals:
            index = bisect_right(starts, removal.seq) - 1
            if index >= 0 and _belongs_to(recorded[index], removal):
                _add(recorded[index], removal)
                owners[removal.seq] = recorded[index]
            elif passes and passes[-1].kind is removal.kind and passes[-1].ended_seq == removal.seq - 2:
                # Consecutive replacements of one kind form one operation. A token count precedes each.
                _add(passes[-1], removal)
                passes[-1].ended_seq, passes[-1].ended_ms = removal.seq, removal.time_ms
                owners[removal.seq] = passes[-1]
            else:
                passes.append(replace(removal, tools=dict(removal.tools)))
                owners[removal.seq] = passes[-1]
        return [*recorded, *passes, *self._summaries], owners

    def _replacement(self, event: MessagesReplaced) -> None:
        node, seq, time = event.node, event.seq, event.time
        kind, actor = _KINDS.get(node.origin, Kind.REPLACE), event.actor
        if node.role is Role.TOOL:
            kind, actor = (Kind.SHAKE, Actor.OTHER) if node.is_placeholder else (Kind.PRUNE, Actor.HOST)
        removal = AuditEntry(f"{kind}-{time}-{seq}", kind, actor, Status.COMPLETED, seq, time, seq, time)
        covered = list(event.cited)
        # DSH counts a saving only if a token count was logged just before the replacement.
        if self._counted and self._counted.seq == seq - 1:
            removal.tokens_freed = self._counted.tokens - node.tokens
            covered = self._counted.seqs
        removal.messages = len(covered)
        for tool in filter(None, map(event.cited.get, covered)):
            removal.tools[tool] = removal.tools.get(tool, 0) + 1
        summary = self._summaries[-1] if self._summaries else None
        if summary and summary.id == event.summary_id:
            # Only the replacement counts: a transaction can end in an error and still have landed.
            _add(summary, removal)
            self._summary_by_replacement[seq] = summary
            summary.status = Status.COMPLETED
            if node.heading and not node.heading.foreign:
                summary.reason = f"L{node.heading.tier}"
        else:
            self._removals.append(removal)

    def _close(self, event: Event, unless_landed: Status) -> None:
        if self._summaries and (last := self._summaries[-1]).ended_seq is None:
            last.ended_seq, last.ended_ms = event.seq, event.time
            last.status = unless_landed if last.status is Status.EXECUTING else last.status


def _entry_of(shake: Shake) -> AuditEntry:
    return AuditEntry(
        id=shake.id,
        kind=_KINDS_OF_MODE[shake.mode],
        actor=_ACTORS.get(shake.trigger, Actor.AUTO),
        status=shake.phase,
        seq=shake.seq,
        time_ms=shake.time,
        ended_seq=shake.ended_seq,
        ended_ms=shake.ended_time,
        reason="command" if shake.trigger in (Trigger.USER, Trigger.ADOPTED) else shake.trigger.value,
        cause=shake.cause,
        tokens_expected=shake.expected_tokens,
    )


def _entry_of_pin(change: PinRecord) -> AuditEntry:
    kind, seq, time = (
        Kind.PIN if isinstance(change, Pinned) else Kind.UNPIN,
        change.originator_version,
        change.time,
    )
    return AuditEntry(change.id, kind, Actor.USER, Status.COMPLETED, seq, time, seq, time, change.target)


def _belongs_to(operation: AuditEntry, removal: AuditEntry) -> bool:
    """DSH may prune while an operation waits. A result that is put back differs from that by growing."""
    if operation.ended_seq is not None and removal.seq >= operation.ended_seq:
        return False
    if operation.kind in _PUTTING_BACK:
        return removal.kind is Kind.RESTORE or removal.tokens_freed < 0
    return removal.kind is Kind.SHAKE


def _add(entry: AuditEntry, removal: AuditEntry) -> None:
    entry.messages += removal.messages
    entry.tokens_freed += removal.tokens_freed
    if entry.kind not in _PUTTING_BACK:
        for tool, count in removal.tools.items():
            entry.tools[tool] = entry.tools.get(tool, 0) + count
