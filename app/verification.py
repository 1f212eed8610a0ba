"""Checks a whole log: every checksum, every ref, and the rules that DSH applies on reopening."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from dsh_ebb.domain.errors import RefusedError
from dsh_ebb.domain.log import digests, sources
from dsh_ebb.domain.log.events import (
    CompactionEnded,
    Event,
    MessageLogged,
    RecordLogged,
    SeedEnded,
    TurnEnded,
    TurnStarted,
    parse_event,
)
from dsh_ebb.domain.log.nodes import Node, digest_of_step
from dsh_ebb.domain.log.rules import violation
from dsh_ebb.domain.log.writes import ID_PREFIX, stand_in_id
from dsh_ebb.domain.model import Frozen, Json
from dsh_ebb.domain.recall.reading import find
from dsh_ebb.domain.shake import dsh_shake
from dsh_ebb.domain.shake.events import Scheduled
from dsh_ebb.domain.text import one_line
from dsh_ebb.infra.logfile import LogFile
from dsh_ebb.infra.replay import Replay

_ANY_REF = re.compile(f"{digests.REF.pattern}|{dsh_shake.REF.pattern}")


class Finding(Frozen):
    seq: int
    problem: str


class Verification(Frozen):
    session: str
    ok: bool
    events: int
    refs: int
    """How many refs shown to the model were found to read back."""
    operations: int
    torn_tail: bool
    """The log ends in a cut write. DSH drops that part and opens the rest."""
    findings: list[Finding]


def verify_log(log: LogFile) -> Verification:
    check = Check(Replay(log.header.id))
    with log.naming_errors():
        check.feed(log.rows())
    findings = check.conclude()
    return Verification(
        session=log.header.id,
        ok=not findings,
        events=check.replay.state.position.next_seq,
        refs=len(check.refs),
        operations=len(check.replay.operations),
        torn_tail=log.torn,
        findings=findings,
    )


@dataclass
class Check:
    replay: Replay
    refs: set[str] = field(default_factory=set)
    _findings: list[Finding] = field(default_factory=list)
    _crossing: Finding | None = None
    """A turn boundary inside a transaction, which is forgiven if a restart abandons the transaction."""

    def feed(self, rows: Iterable[Json]) -> None:
        state = self.replay.state
        for event in map(parse_event, rows):
            if fault := violation(event, state.position, state.surface):
                self._note(event.seq, [f"{one_line(event.type, 60)}: {fault}"])
            self._watch_transaction(event)
            self.replay.apply(event)
            if isinstance(event, MessageLogged) and event.replaces:
                self._note(event.seq, self._faults_of_replacement(state.surface.logged[event.seq]))
            elif isinstance(event, RecordLogged) and event.type == Scheduled.topic():
                self._note(event.seq, self._faults_of_order())

    def conclude(self) -> list[Finding]:
        state = self.replay.state
        findings = self._findings + ([self._crossing] if self._crossing else [])
        for region in state.recall.dsh_shake_regions.values():
            if not region.locate(state.surface.logged.get(region.event_seq)):
                findings.append(Finding(seq=region.event_seq, problem="the text fails dsh-shake's checksum"))
        unread = "the record is malformed, out of turn or from a newer version"
        findings += [Finding(seq=seq, problem=unread) for seq in self.replay.skipped_records]
        return sorted(findings, key=lambda finding: finding.seq)

    def _note(self, seq: int, problems: Iterable[str]) -> None:
        self._findings += [Finding(seq=seq, problem=problem) for problem in problems]

    def _watch_transaction(self, event: Event) -> None:
        if isinstance(event, TurnStarted | TurnEnded) and self.replay.state.position.compaction:
            self._crossing = self._crossing or Finding(
                seq=event.seq, problem="a turn crosses an open transaction"
            )
        elif isinstance(event, CompactionEnded | SeedEnded) and self._crossing:
            self._findings += [self._crossing] if isinstance(event, CompactionEnded) else []
            self._crossing = None

    def _faults_of_replacement(self, node: Node) -> Iterator[str]:
        ours = node.message_id.startswith(ID_PREFIX) and not node.first_logged
        if ours and node.message_id != stand_in_id(node.absorbed):
            yield "the messages that it replaced fail its checksum"
        if not (ours or node.is_placeholder or node.source_kind == sources.DSH_SHAKE_EXCERPT):
            return
        state, text = self.replay.state, node.words.rpartition("\n")[2] if node.heading else node.words
        for ref in _ANY_REF.findall(text):
            try:
                find(ref, state.recall, state.surface)
                self.refs.add(ref)
            except RefusedError:
                if not _quotes(node, ref):
                    yield f"no original text matches {ref}"

    def _faults_of_order(self) -> Iterator[str]:
        order = self.replay.shakes.order
        if not isinstance(order, Scheduled):
            return
        nodes = {node.message_id: node for node in self.replay.state.surface}
        for region in order.regions:
            if region.message not in nodes or not region.part_in(nodes[region.message]):
                yield f"message {one_line(region.message, 60)} fails the checksum that the shake froze"
        for whole in (*order.steps, *order.collapsed):
            node = nodes.get(whole.message)
            if not node or whole.checksum not in map(
                digests.checksum_of, (node.digest, digest_of_step(node))
            ):
                yield f"step {one_line(whole.message, 60)} fails the checksum that the shake froze"


def _quotes(node: Node, ref: str) -> bool:
    """The model may have mistyped a ref, and an excerpt keeps its words and main arguments."""
    parts = [part for old in node.absorbed for part in ([old.call] if node.call and old.call else old.parts)]
    return any(ref.encode() in part.data for part in parts)
