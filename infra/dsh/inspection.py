"""Reads a whole log as DSH would, and notes each of DSH's rules that it breaks."""

from collections.abc import Iterator
from enum import StrEnum

from dsh_ebb.domain.base.frozen import Frozen, Json
from dsh_ebb.domain.base.text import one_line
from dsh_ebb.domain.conversation.events import Event
from dsh_ebb.domain.state import SessionState
from dsh_ebb.infra.dsh.from_rows import RowReader
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.dsh.originals.bookkeeping import Bookkeeping
from dsh_ebb.infra.dsh.reopening.envelope import UNLESS_NEWER, Envelope, HeaderRow
from dsh_ebb.infra.dsh.reopening.reader import Reader, oddity
from dsh_ebb.infra.dsh.rules import unpairing, violation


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


def inspect(log: LogFile, reader: RowReader, state: SessionState, findings: list[Finding]) -> Iterator[Event]:
    """Yield the events and add to `findings`. The caller applies each event to `state` before the next."""

    def note(row: Json, kind: FindingKind, fault: str | None) -> None:
        if fault:
            findings.append(
                Finding(seq=row["seq"], problem=f"{one_line(row['type'], 60)}: {fault}", kind=kind)
            )

    if log.header.is_older:
        # DSH has to migrate it first, by other rules, which we do not model.
        yield from map(reader.read, log.rows_as_host_reads(lambda _: None))
        return
    host = Reader(log.header, state.position, state.surface)
    if fault := HeaderRow.fault_in(log.header_row):
        findings.append(
            Finding(seq=0, problem=f"the header: {fault}, {UNLESS_NEWER}", kind=FindingKind.REFUSED)
        )
    for row in log.rows_as_host_reads(Envelope.fault_in):
        refusal = host.refusal(row)
        note(row, FindingKind.REFUSED, refusal)
        note(row, FindingKind.MALFORMED, None if refusal else oddity(row))
        event = reader.read(row)
        message = event.message if isinstance(event, Bookkeeping) else event
        if not refusal:
            note(row, FindingKind.REFUSED, violation(row, message, state.position, state.surface))
        note(row, FindingKind.UNPAIRED, unpairing(message, state.surface))
        yield event
    findings += [Finding(seq=seq, problem=rule, kind=FindingKind.REFUSED) for seq, rule in host.conclude()]
