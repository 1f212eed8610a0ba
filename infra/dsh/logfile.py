"""Reads a session log, plain or zstd, without a lock and while the host may be appending to it.

A crash can damage only the end of a log, and the host drops such a torn tail on opening. So a bad row is
forgiven unless something shows that it was saved in full: a `turn/end` after it, or a whole zstd frame
around it.
"""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, partial
from io import BufferedReader
from itertools import islice
from pathlib import Path

import zstandard
from pydantic import ValidationError

from dsh_ebb.domain.base.errors import UnreadableLogError
from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.infra.dsh.older.layout import header_of, seqs_of
from dsh_ebb.infra.dsh.rows import Header
from dsh_ebb.infra.jsonlines import MAX_LINE_BYTES, LineError, LineFault, MalformedLineError, parse_line
from dsh_ebb.infra.validation import describe_faults

MAX_LOG_BYTES = 2 * 2**30
"""After decompression. A session of ten million tokens takes about 100 MB."""

MAX_LOG_LINES = 5_000_000
"""Blank ones included."""

_CHUNK_BYTES = 2**16
_RUN_BLOCK, _RESERVED_BLOCK = 1, 3


class LogFault(Enum):
    CANNOT_OPEN = auto()
    EMPTY = auto()
    NOT_A_LOG = auto()
    NO_HEADER = auto()
    BAD_HEADER = auto()
    TEXT_BEFORE_HEADER = auto()
    BAD_LINE = auto()
    CUT_LINE = auto()
    CORRUPT_FRAME = auto()
    LINE_TOO_LONG = auto()
    TOO_LARGE = auto()
    TOO_MANY_LINES = auto()


@dataclass
class BadLogError(UnreadableLogError):
    fault: LogFault
    detail: object = None
    line: int | None = None


class DamagedLogError(BadLogError):
    """Damage that makes the host refuse the log too, as opposed to a limit of ours."""


@dataclass
class LogFileError(UnreadableLogError):
    """Names the file. `reason` is the same failure without the name."""

    path: Path
    reason: UnreadableLogError


class LogFile:
    """Nothing is read until `header` or `rows()` is used. Both raise `UnreadableLogError`."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self.torn = False
        """Whether the last complete pass of `rows()` dropped a torn tail."""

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
        """The events from seq `since` on, one in memory at a time. What an editor may have done is forgiven.

        The earlier lines are counted and not parsed, unless the log has an older format. Its rows come as
        format 4 has them, under new seqs.
        """
        return self._rows(lambda _: None, forgiving=True, since=since)

    def rows_as_host_reads(self, fault_in: Callable[[Json], str | None]) -> Iterator[Json]:
        """The same without forgiveness. A row with a fault counts as a line that is not JSON."""
        return self._rows(fault_in, forgiving=False)

    def _rows(
        self, fault_in: Callable[[Json], str | None], *, forgiving: bool, since: int = 0
    ) -> Iterator[Json]:
        if not self.header.is_older:
            return self._logged_rows(fault_in, forgiving=forgiving, since=since)
        from dsh_ebb.infra.dsh.older.upcasting import upcast  # Late, as most logs do not need it.

        rows = upcast(self.header, self._logged_rows(fault_in, forgiving=forgiving))
        return islice(rows, since, None)

    def _logged_rows(
        self, fault_in: Callable[[Json], str | None], *, forgiving: bool, since: int = 0
    ) -> Iterator[Json]:
        seq, header = since, self.header
        with self._open(forgiving=forgiving) as text:
            lines = text.lines()
            _, first = next(lines, (0, b""))
            if not first.lstrip().startswith(b"{"):
                raise DamagedLogError(LogFault.TEXT_BEFORE_HEADER)
            for number, line in islice(lines, since, None):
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

    @contextmanager
    def naming_errors(self) -> Iterator[None]:
        """Put the file's name on whatever goes wrong in reading or replaying it."""
        try:
            yield
        except LogFileError:
            raise
        except UnreadableLogError as error:
            raise LogFileError(self.path, error) from None
        except OSError as error:
            reason = BadLogError(LogFault.CANNOT_OPEN, error.strerror)
            raise LogFileError(self.path, reason) from error

    @contextmanager
    def _open(self, *, forgiving: bool = True) -> Iterator["_Text"]:
        with self.naming_errors(), self.path.open("rb") as file:
            yield _Text(file, forgiving=forgiving)


def _read_header(lines: Iterator[tuple[int, bytes]]) -> tuple[Header, Json]:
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


def _any_ends_turn(lines: Iterator[tuple[int, bytes]]) -> bool:
    for _, line in lines:
        try:
            if b"turn/end" in line and _ends_turn(parse_line(line)):
                return True
        except MalformedLineError:
            continue
    return False


class _Text:
    """One pass over the text of a log, within the size limits."""

    def __init__(self, file: BufferedReader, *, forgiving: bool) -> None:
        self._file = file
        self._forgiving = forgiving
        """Whether to pass over a byte-order mark, blank lines and a missing last line end."""
        self.unfinished_line = False
        self._compressed = file.peek().startswith(zstandard.FRAME_HEADER)
        self.whole_frames = 0
        """How many zstd frames have had all their lines taken."""
        self.cut = False
        """Whether the file has ended inside a zstd frame."""

    def could_be_torn_since(self, whole_frames: int) -> bool:
        """Once all is read: whether no whole frame holds what came after that many frames."""
        return not self._compressed or (self.cut and self.whole_frames == whole_frames)

    def lines(self) -> Iterator[tuple[int, bytes]]:
        """The lines, numbered as an editor shows them."""
        number = size = 0
        unfinished = bytearray()
        for chunk in self._chunks():
            *lines, rest = chunk.split(b"\n")
            if lines:
                lines[0] = b"".join((unfinished, lines[0]))
                unfinished.clear()
                if number == 0 and self._forgiving:
                    lines[0] = lines[0].removeprefix(BOM_UTF8)
            unfinished += rest
            size += len(chunk)
            _check_size(line_bytes=len(unfinished), log_bytes=size, log_lines=number + len(lines))
            for line in lines:
                number += 1
                if not self._forgiving or (line and not line.isspace()):
                    yield number, line
        self.unfinished_line = bool(unfinished)
        if unfinished and self._compressed and not self.cut:
            raise DamagedLogError(LogFault.CUT_LINE)

    def _chunks(self) -> Iterator[bytes]:
        if self._compressed:
            yield from self._inflate()
        else:
            yield from iter(partial(self._file.read, _CHUNK_BYTES), b"")
        if self._forgiving and not self.cut:
            yield b"\n"  # An editor may have dropped the last one.

    def _inflate(self) -> Iterator[bytes]:
        decompressor = zstandard.ZstdDecompressor()
        while not self.cut and self._file.peek():
            start = self._file.tell()
            frame = decompressor.decompressobj()
            blocks = self._blocks()
            try:
                yield from map(frame.decompress, blocks)
            except zstandard.ZstdError:
                # Damage inside a frame that never ends is part of the torn tail.
                for _ in blocks:
                    pass
            if frame.eof:
                self.whole_frames += 1
            elif not self.cut:
                raise DamagedLogError(LogFault.CORRUPT_FRAME, start)

    def _blocks(self) -> Iterator[bytes]:
        """The next frame, a block at a time (RFC 8878, 3.1.1), so that no call inflates over 128 KiB.

        It ends early at bytes that cannot be part of a frame, and at the end of the file.
        """
        head = self._take(4)
        if head != zstandard.FRAME_HEADER:
            return
        head += self._take(1)
        if self.cut:
            return
        checksum_bytes = 4 if head[4] & 0b100 else 0
        yield head + self._take(zstandard.frame_header_size(head) - len(head))
        is_last = False
        while not (is_last or self.cut):
            head = self._take(3)
            bits = int.from_bytes(head, "little")
            is_last, kind, size = bool(bits & 1), bits >> 1 & 0b11, bits >> 3
            if kind == _RESERVED_BLOCK:
                return
            yield head + self._take((1 if kind == _RUN_BLOCK else size) + (checksum_bytes if is_last else 0))

    def _take(self, size: int) -> bytes:
        # Bytes that the host appends after a short read would land in the wrong field.
        data = b"" if self.cut else self._file.read(size)
        self.cut = self.cut or len(data) < size
        return data


def _check_size(*, line_bytes: int, log_bytes: int, log_lines: int) -> None:
    if line_bytes > MAX_LINE_BYTES:
        raise BadLogError(LogFault.LINE_TOO_LONG)
    if log_bytes > MAX_LOG_BYTES:
        raise BadLogError(LogFault.TOO_LARGE)
    if log_lines > MAX_LOG_LINES:
        raise BadLogError(LogFault.TOO_MANY_LINES)
