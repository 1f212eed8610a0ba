"""Checks a whole log: every checksum, every ref, and the rules that DSH applies on reopening."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto

from dsh_ebb.domain.base.errors import EbbError, Explain, RefusedError, UnreadableLogError
from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.conversation.events import MessagesReplaced
from dsh_ebb.domain.conversation.markers import defuse
from dsh_ebb.domain.conversation.nodes import Node, Origin, digest_of_step
from dsh_ebb.domain.conversation.refs import ANY_REF, checksum_of
from dsh_ebb.domain.conversation.regions import intact
from dsh_ebb.domain.conversation.stand_ins import originals_of
from dsh_ebb.domain.recall.reading import find
from dsh_ebb.domain.shake.lifecycle import RestoreScheduled, Scheduled
from dsh_ebb.domain.shake.pins import Pinned
from dsh_ebb.infra.dsh.from_rows import RecordLogged, RowReader
from dsh_ebb.infra.dsh.home import Home, NoHomeError
from dsh_ebb.infra.dsh.inspection import Finding, FindingKind, inspect
from dsh_ebb.infra.dsh.log_faults import DamagedLogError, LogFileError
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.dsh.rows import ID_PREFIX, Header
from dsh_ebb.infra.dsh.to_rows import stand_in_id
from dsh_ebb.infra.replay import Replay


class Flaw(Enum):
    ALTERED_TEXT = auto()
    SKIPPED_RECORD = auto()
    ALTERED_ORIGINALS = auto()
    DEAD_REF = auto()
    ALTERED_MESSAGE = auto()
    ALTERED_STEP = auto()
    ALTERED_QUOTATION = auto()
    DEAD_PIN = auto()
    FALSE_TAIL = auto()


@dataclass
class IntegrityError(EbbError):
    flaw: Flaw
    subject: str = ""
    """The ref or the message's id."""


@dataclass
class CheckEndedError(EbbError):
    cause: UnreadableLogError


class Verification(Frozen):
    session: str
    ok: bool
    log_format: int
    checked_reopening: bool
    """False for an older format, of which `ok` does not say whether DSH would migrate and reopen it."""
    events: int
    refs: int
    """How many refs shown to the model were found to read back."""
    operations: int
    torn_tail: bool
    """The log ends in a cut write. DSH drops that part and opens the rest."""
    findings: list[Finding]


class Verifications(Frozen):
    ok: bool
    sessions: list[Verification]
    unreadable: list[dict[str, str]]


def verify_log(log: LogFile, explain: Explain) -> Verification:
    """Raises `UnreadableLogError` only for a file whose header cannot be read."""
    check = Check(log.header, explain)
    check.read(log)
    findings = sorted(check.findings, key=lambda finding: finding.seq)
    return Verification(
        session=log.header.id,
        ok=not findings,
        log_format=log.header.version,
        checked_reopening=not log.header.is_older,
        events=check.replay.state.position.next_seq,
        refs=len(check.refs),
        operations=len(check.replay.operations),
        torn_tail=log.torn,
        findings=findings,
    )


def verify_home(home: Home, session: str | None, explain: Explain) -> Verifications:
    """Check one session, or all. A log without a readable header is listed and passed over."""
    if session is None and not home.exists:
        raise NoHomeError(home.path)
    results, unreadable = [], []
    for path in home.logs() if session is None else [home.find(session)]:
        try:
            results.append(verify_log(LogFile(path), explain))
        except UnreadableLogError as error:
            unreadable.append({"path": str(path), "problem": explain(error)})
    is_sound = not unreadable and all(result.ok for result in results)
    return Verifications(ok=is_sound, sessions=results, unreadable=unreadable)


class Check:
    def __init__(self, header: Header, explain: Explain) -> None:
        self.replay = Replay(header=header)
        self.refs: set[str] = set()
        self.findings: list[Finding] = []
        self._explain = explain

    def read(self, log: LogFile) -> None:
        replay = self.replay
        try:
            for event in inspect(log, replay.reader, replay.state, self.findings):
                replay.apply(event)
                if isinstance(event, MessagesReplaced):
                    self._note(event.seq, self._faults_of_replacement(replay.state.surface.logged[event.seq]))
                elif isinstance(event, RecordLogged) and event.name == Pinned.name:
                    self._note(event.seq, self._faults_of_pin(event.seq))
                elif isinstance(event, RecordLogged) and event.name in (
                    Scheduled.name,
                    RestoreScheduled.name,
                ):
                    self._note(event.seq, self._faults_of_order())
        except UnreadableLogError as error:
            cause = error.reason if isinstance(error, LogFileError) else error
            kind = FindingKind.REFUSED if isinstance(cause, DamagedLogError) else FindingKind.UNREADABLE
            self._note(replay.state.position.next_seq, [CheckEndedError(cause)], kind)
        if log.torn and _hides_damage(log, replay.state.position.next_seq):
            self._note(replay.state.position.next_seq, [IntegrityError(Flaw.FALSE_TAIL)])
        for seq in replay.upcaster.altered:
            self._note(seq, [IntegrityError(Flaw.ALTERED_TEXT)])
        for seq in replay.store.skipped:
            self._note(seq, [IntegrityError(Flaw.SKIPPED_RECORD)])

    def _note(self, seq: int, errors: Iterable[EbbError], kind: FindingKind = FindingKind.INTEGRITY) -> None:
        self.findings += [Finding(seq=seq, problem=self._explain(error), kind=kind) for error in errors]

    def _faults_of_replacement(self, node: Node) -> Iterator[IntegrityError]:
        ours = node.message_id.startswith(ID_PREFIX) and not node.first_logged
        if ours and node.message_id != stand_in_id(node.absorbed):
            yield IntegrityError(Flaw.ALTERED_ORIGINALS)
        if node.origin is Origin.RESTORED:
            yield from _faults_of_quotations(node)
            return  # Any other ref in it is part of what it quotes.
        if not (ours or node.is_placeholder or node.origin is Origin.EXCERPT):
            return
        state, text = self.replay.state, node.words.rpartition("\n")[2] if node.heading else node.words
        for ref in ANY_REF.findall(text):
            try:
                find(ref, state.recall)
                self.refs.add(ref)
            except RefusedError:
                if not _quotes(node, ref):
                    yield IntegrityError(Flaw.DEAD_REF, ref)

    def _faults_of_pin(self, seq: int) -> Iterator[IntegrityError]:
        for change in self.replay.pins.changes[-1:]:
            if (
                change.originator_version == seq
                and not self.replay.state.surface.pins[change.target].messages
            ):
                yield IntegrityError(Flaw.DEAD_PIN, change.target)

    def _faults_of_order(self) -> Iterator[IntegrityError]:
        order = self.replay.shakes.order
        if not order:
            return
        nodes = self.replay.state.surface.by_id
        if isinstance(order, RestoreScheduled):
            for item in order.items:
                if item.message not in nodes or checksum_of(nodes[item.message].digest) != item.checksum:
                    yield IntegrityError(Flaw.ALTERED_MESSAGE, item.message)
            return
        for region in order.regions:
            if region.message not in nodes or not intact([region], nodes[region.message]):
                yield IntegrityError(Flaw.ALTERED_MESSAGE, region.message)
        for whole in (*order.steps, *order.collapsed):
            node = nodes.get(whole.message)
            if not node or whole.checksum not in map(checksum_of, (node.digest, digest_of_step(node))):
                yield IntegrityError(Flaw.ALTERED_STEP, whole.message)


def _hides_damage(log: LogFile, tail_seq: int) -> bool:
    """To DSH, a frame with a damaged length and a malformed event in the last turn both look cut."""
    again = LogFile(log.path)
    with suppress(UnreadableLogError):
        deque(map(RowReader(again.header, again.damage).read, again.rows(tail_seq)), maxlen=0)
    return bool(again.damage)


def _faults_of_quotations(history: Node) -> Iterator[IntegrityError]:
    """The quotations stand in the order of their originals, so one pass over the message finds them all."""
    text, place, missing = history.words, 0, set(history.quotes)
    for part in (part for original in originals_of([history]) for part in original.parts):
        if part.ref in missing and (found := text.find(defuse(part.text), place)) >= 0:
            missing.remove(part.ref)
            place = found + part.length
    return (IntegrityError(Flaw.ALTERED_QUOTATION, ref) for ref in sorted(missing))


def _quotes(node: Node, ref: str) -> bool:
    """The model may have mistyped a ref, and an excerpt keeps its words and main arguments."""
    sources = [*node.absorbed, *originals_of(node.absorbed)]
    parts = [part for old in sources for part in ([old.call] if node.call and old.call else old.parts)]
    return any(ref.encode() in part.data for part in parts)
