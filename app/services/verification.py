"""Checks a whole log: every checksum, every ref, and the rules that DSH applies on reopening."""

from collections.abc import Iterable, Iterator
from enum import StrEnum

from dsh_ebb.domain.base.errors import RefusedError, UnreadableLogError
from dsh_ebb.domain.base.frozen import Frozen, Json
from dsh_ebb.domain.base.text import one_line
from dsh_ebb.domain.conversation.events import MessagesReplaced
from dsh_ebb.domain.conversation.nodes import Node, Origin, digest_of_step
from dsh_ebb.domain.conversation.refs import ANY_REF, checksum_of
from dsh_ebb.domain.conversation.regions import intact
from dsh_ebb.domain.recall.reading import find
from dsh_ebb.domain.shake.lifecycle import Scheduled
from dsh_ebb.infra.dsh.logfile import DamagedLogError, LogFile, LogFileError
from dsh_ebb.infra.dsh.reading import Bookkeeping, RecordLogged
from dsh_ebb.infra.dsh.reopening.envelope import UNLESS_NEWER, Envelope, HeaderRow
from dsh_ebb.infra.dsh.reopening.reader import Reader, oddity
from dsh_ebb.infra.dsh.rows import ID_PREFIX, Header
from dsh_ebb.infra.dsh.rules import unpairing, violation
from dsh_ebb.infra.dsh.writing import stand_in_id
from dsh_ebb.infra.replay import Replay
from dsh_ebb.views.errors import explain


class FindingKind(StrEnum):
    REFUSED = "refused"
    """DSH will not reopen the log."""
    UNPAIRED = "unpaired"
    """DSH reopens the log and then fails every request."""
    MALFORMED = "malformed"
    """A value that DSH uses without checking it, and that may or may not stop it."""
    UNREADABLE = "unreadable"
    """dsh-ebb cannot read past this event, so the check ends there."""
    INTEGRITY = "integrity"
    """One of our own checksums, refs or records. DSH does not look at these."""


class Finding(Frozen):
    seq: int
    problem: str
    kind: FindingKind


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
    """Raises `UnreadableLogError` only for a file whose header cannot be read."""
    check = Check(log.header)
    check.read(log)
    findings = sorted(check.findings, key=lambda finding: finding.seq)
    return Verification(
        session=log.header.id,
        ok=not findings,
        events=check.replay.state.position.next_seq,
        refs=len(check.refs),
        operations=len(check.replay.operations),
        torn_tail=log.torn,
        findings=findings,
    )


class Check:
    def __init__(self, header: Header) -> None:
        self.replay = Replay(header=header)
        self.refs: set[str] = set()
        self.findings: list[Finding] = []
        self._reader = Reader(header, self.replay.state.position, self.replay.state.surface)

    def read(self, log: LogFile) -> None:
        if fault := HeaderRow.fault_in(log.header_row):
            self._note(0, FindingKind.REFUSED, [f"the header: {fault}, {UNLESS_NEWER}"])
        try:
            for row in log.rows_as_host_reads(Envelope.fault_in):
                self._feed(row)
        except UnreadableLogError as error:
            self._stop(error.reason if isinstance(error, LogFileError) else error)
        else:
            for seq, problem in self._reader.conclude():
                self._note(seq, FindingKind.REFUSED, [problem])
        self._check_records()

    def _feed(self, row: Json) -> None:
        state = self.replay.state
        refusal = self._reader.refusal(row)
        self._note_row(row, FindingKind.REFUSED, refusal)
        self._note_row(row, FindingKind.MALFORMED, None if refusal else oddity(row))
        event = self.replay.reader.read(row)
        message = event.message if isinstance(event, Bookkeeping) else event
        self._note_row(
            row,
            FindingKind.REFUSED,
            None if refusal else violation(row, message, state.position, state.surface),
        )
        self._note_row(row, FindingKind.UNPAIRED, unpairing(message, state.surface))
        self.replay.apply(event)
        if isinstance(event, MessagesReplaced):
            self._note(
                event.seq, FindingKind.INTEGRITY, self._faults_of_replacement(state.surface.logged[event.seq])
            )
        elif isinstance(event, RecordLogged) and event.name == Scheduled.name:
            self._note(event.seq, FindingKind.INTEGRITY, self._faults_of_order())

    def _stop(self, error: UnreadableLogError) -> None:
        kind = FindingKind.REFUSED if isinstance(error, DamagedLogError) else FindingKind.UNREADABLE
        self._note(self.replay.state.position.next_seq, kind, [f"the check ends here: {explain(error)}"])

    def _check_records(self) -> None:
        for seq in self.replay.upcaster.altered:
            self._note(seq, FindingKind.INTEGRITY, ["the text fails the checksum that was taken of it"])
        for seq in self.replay.store.skipped:
            self._note(
                seq, FindingKind.INTEGRITY, ["the record is malformed, out of turn or from a newer version"]
            )

    def _note(self, seq: int, kind: FindingKind, problems: Iterable[str]) -> None:
        self.findings += [Finding(seq=seq, problem=problem, kind=kind) for problem in problems]

    def _note_row(self, row: Json, kind: FindingKind, fault: str | None) -> None:
        if fault:
            self._note(row["seq"], kind, [f"{one_line(row['type'], 60)}: {fault}"])

    def _faults_of_replacement(self, node: Node) -> Iterator[str]:
        ours = node.message_id.startswith(ID_PREFIX) and not node.first_logged
        if ours and node.message_id != stand_in_id(node.absorbed):
            yield "the messages that it replaced fail its checksum"
        if not (ours or node.is_placeholder or node.origin is Origin.EXCERPT):
            return
        state, text = self.replay.state, node.words.rpartition("\n")[2] if node.heading else node.words
        for ref in ANY_REF.findall(text):
            try:
                find(ref, state.recall)
                self.refs.add(ref)
            except RefusedError:
                if not _quotes(node, ref):
                    yield f"no original text matches {ref}"

    def _faults_of_order(self) -> Iterator[str]:
        order = self.replay.shakes.order
        if not order:
            return
        nodes = self.replay.state.surface.by_id
        for region in order.regions:
            if region.message not in nodes or not intact([region], nodes[region.message]):
                yield f"message {one_line(region.message, 60)} fails the checksum that the shake froze"
        for whole in (*order.steps, *order.collapsed):
            node = nodes.get(whole.message)
            if not node or whole.checksum not in map(checksum_of, (node.digest, digest_of_step(node))):
                yield f"step {one_line(whole.message, 60)} fails the checksum that the shake froze"


def _quotes(node: Node, ref: str) -> bool:
    """The model may have mistyped a ref, and an excerpt keeps its words and main arguments."""
    parts = [part for old in node.absorbed for part in ([old.call] if node.call and old.call else old.parts)]
    return any(ref.encode() in part.data for part in parts)
