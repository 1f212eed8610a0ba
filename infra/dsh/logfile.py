"""Reads a session log, plain or zstd, without a lock and while the host may be appending to it.

A crash can damage only the end of a log, and the host drops such a torn tail on opening. So a bad row is
forgiven unless something shows that it was saved in full: a `turn/end` after it, or a whole zstd frame
around it. The host refuses a log with any other damage, of which we read what is left.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from pydantic import ValidationError

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.infra.dsh.archive import open_log
from dsh_ebb.infra.dsh.damage import Damage
from dsh_ebb.infra.dsh.log_faults import BadLogError, DamagedLogError, LogFault, naming_errors
from dsh_ebb.infra.dsh.log_text import Lines, LogText
from dsh_ebb.infra.dsh.older.layout import header_of, seqs_of
from dsh_ebb.infra.dsh.rows import Header
from dsh_ebb.infra.dsh.salvage import LOST, salvage
from dsh_ebb.infra.jsonlines import LineError, LineFault, MalformedLineError, parse_line
from dsh_ebb.infra.validation import describe_faults
lazy from dsh_ebb.infra.dsh.older.upcasting import upcast


class LogFile:
    """Nothing is read until `header` or `rows()` is used. Both raise `UnreadableLogError`."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self.torn = False
        """Whether the last complete pass of `rows()` dropped a torn tail."""
        self.damage = Damage()
        """What `rows()` has had to leave out so far. A replay of the rows adds its own."""

    @property
    def header(self) -> Header:
        return self._first_line[0]

    @property
    def header_row(self) -> Json:
        return self._first_line[1]

    @cached_property
    def _first_line(self) -> tuple[Header, Json]:
        with self._open() as text:
            return _read_header(text.lines())

    def rows(self, since: int = 0) -> Iterator[Json]:
        """The events from seq `since` on, one in memory at a time, with no gap in their seqs.

        What an editor may have done is forgiven. Damage goes into `damage`, and a row that says nothing
        stands for each lost event. Rows of an older format come as format 4 has them, under new seqs.
        In a sound log of format 4, the lines before `since` are counted and not parsed.
        """
        for row in self._upcast(self._readable_rows(0 if self.header.is_older else since)):
            if row["seq"] >= since:
                if row.get("type") == LOST:
                    self.damage.lost.add(row["seq"])
                yield row

    def rows_as_host_reads(self, fault_in: Callable[[Json], str | None]) -> Iterator[Json]:
        """Without forgiveness: damage is an error. A row with a fault counts as a line that is not JSON."""
        with self._events(None) as (text, lines):
            yield from self._upcast(self._in_order(text, lines, fault_in, 0))

    def _upcast(self, rows: Iterator[Json]) -> Iterator[Json]:
        if not self.header.is_older:
            return rows
        return upcast(self.header, rows)

    def _readable_rows(self, since: int) -> Iterator[Json]:
        """As logged. Those before `since` are left out if that saves parsing them."""
        given = since
        with self._events(self.damage) as (text, lines):
            if not _skip(lines, since):
                yield from self._readable_rows(0)
                return
            with suppress(DamagedLogError):
                for row in self._in_order(text, lines, lambda _: None, since):
                    given += 1
                    yield row
                return
        # Telling damage from a torn tail has used up the lines, so they are read again.
        with self._events(self.damage) as (text, lines):
            yield from islice(salvage(self.header, lines, self.damage), given, None)
            self.torn = text.cut or text.unfinished_line

    def _in_order(
        self, text: LogText, lines: Lines, fault_in: Callable[[Json], str | None], seq: int
    ) -> Iterator[Json]:
        header = self.header
        for number, line in lines:
            whole_frames = text.whole_frames
            row: Json = {}
            try:
                row = parse_line(line)
                seq = _seq_after(*seqs_of(header, row), expected=seq)
                if fault := fault_in(row):
                    raise MalformedLineError(LineFault.BROKEN_RULE, fault)
            except MalformedLineError as error:
                if _ends_turn(row) or _any_ends_turn(lines) or not text.could_be_torn_since(whole_frames):
                    raise DamagedLogError(LogFault.BAD_LINE, error, number) from None
                self.torn = True
                return
            except LineError as error:
                raise BadLogError(LogFault.BAD_LINE, error, number) from None
            yield row
        self.torn = text.cut or text.unfinished_line

    def naming_errors(self) -> AbstractContextManager[None]:
        """Put the file's name on whatever goes wrong in reading or replaying it."""
        return naming_errors(self.path)

    @contextmanager
    def _events(self, damage: Damage | None) -> Iterator[tuple[LogText, Lines]]:
        """The lines after the header. Without `damage`, nothing is forgiven."""
        _ = self.header  # It refuses a file that is no log.
        with self._open(forgiving=damage is not None, damage=damage) as text:
            lines = text.lines()
            _, first = next(lines, (0, b""))
            if text.corrupt_frames:  # The header went with it, and cannot be trusted.
                raise DamagedLogError(LogFault.CORRUPT_FRAME, 0)
            if not first.lstrip().startswith(b"{"):
                raise DamagedLogError(LogFault.TEXT_BEFORE_HEADER)
            yield text, lines

    @contextmanager
    def _open(self, *, forgiving: bool = True, damage: Damage | None = None) -> Iterator[LogText]:
        with self.naming_errors(), open_log(self.path) as file:
            yield LogText(file, forgiving=forgiving, damage=damage)


def _skip(lines: Lines, count: int) -> bool:
    """Pass over that many events. False if the last one's seq shows that lines were lost or added."""
    if not count:
        return True
    with suppress(LineError):
        _, line = next(islice(lines, count - 1, None), (0, b""))
        return parse_line(line).get("seq") == count - 1
    return False


def _read_header(lines: Lines) -> tuple[Header, Json]:
    _, line = next(lines, (0, b""))
    if not line:
        raise BadLogError(LogFault.EMPTY)
    try:
        row = parse_line(line)
    except LineError as error:
        raise BadLogError(LogFault.NOT_A_LOG, error) from None
    if row.get("type") != "session":
        raise BadLogError(LogFault.NO_HEADER)
    try:
        return header_of(row), row
    except ValidationError as error:
        raise BadLogError(LogFault.BAD_HEADER, describe_faults(error)[0]) from None


def _seq_after(first: object, count: int, *, expected: int) -> int:
    """Check the first seq of a row that holds `count` events."""
    if first != expected or type(first) is not int:
        raise MalformedLineError(LineFault.OUT_OF_ORDER, expected)
    return expected + count


def _ends_turn(row: Json) -> bool:
    return row.get("type") == "turn/end"


def _any_ends_turn(lines: Lines) -> bool:
    for _, line in lines:
        try:
            if b"turn/end" in line and _ends_turn(parse_line(line)):
                return True
        except MalformedLineError:
            continue
    return False
