"""The lines of a log, plain or zstd, within the size limits."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import partial
from io import BufferedReader

import zstandard

from dsh_ebb.infra.dsh.damage import Damage
from dsh_ebb.infra.dsh.log_faults import MAX_LOG_BYTES, MAX_LOG_LINES, BadLogError, DamagedLogError, LogFault
from dsh_ebb.infra.jsonlines import MAX_LINE_BYTES

Lines = Iterator[tuple[int, bytes]]
"""Each with its number, as an editor shows it."""

_CHUNK_BYTES = 2**16
_HELD_BYTES = 2**24
"""A frame with more text than this is inflated twice, once to check it and once to read it."""
_MAX_CORRUPT_FRAMES = 1000
_RUN_BLOCK, _RESERVED_BLOCK = 1, 3


class LogText:
    """One pass over a log. Given `damage`, it notes a corrupt frame there and goes on to the next."""

    def __init__(self, file: BufferedReader, *, forgiving: bool, damage: Damage | None = None) -> None:
        self._file, self._damage = file, damage
        self._forgiving = forgiving
        """Whether to pass over a byte-order mark, blank lines and a missing last line end."""
        self.unfinished_line = False
        self._compressed = file.peek().startswith(zstandard.FRAME_HEADER)
        self._decompressor = zstandard.ZstdDecompressor()
        self._checked_bytes = 0
        self._is_frame_whole = False
        self.whole_frames = 0
        """How many zstd frames have had all their lines taken."""
        self.corrupt_frames = 0
        self.cut = False
        """Whether the file has ended inside a zstd frame."""

    def could_be_torn_since(self, whole_frames: int) -> bool:
        """Once all is read: whether no whole frame holds what came after that many frames."""
        return not self._compressed or (self.cut and self.whole_frames == whole_frames)

    def lines(self) -> Lines:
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
            yield from self._frames() if self._damage is None else self._sound_frames(self._damage)
        else:
            yield from iter(partial(self._file.read, _CHUNK_BYTES), b"")
        if self._forgiving and not self.cut:
            yield b"\n"  # An editor may have dropped the last one.

    def _frames(self) -> Iterator[bytes]:
        while not self.cut and self._file.peek():
            start = self._file.tell()
            yield from self._inflate()
            if self._is_frame_whole:
                self.whole_frames += 1
            elif not self.cut:
                raise DamagedLogError(LogFault.CORRUPT_FRAME, start)

    def _sound_frames(self, damage: Damage) -> Iterator[bytes]:
        """A corrupt frame can inflate to text that was never written, so each waits for its checksum."""
        while not self.cut and self._file.peek():
            start = self._file.tell()
            held, end = self._check_frame(), self._file.tell()
            # A damaged length makes a frame look cut too, but then other frames follow it.
            following = (
                None if self._is_frame_whole else self._find_frame(start + 1, end if self.cut else None)
            )
            if self._is_frame_whole or (self.cut and following is None):
                if held is None:
                    self._go_to(start)
                yield from self._inflate() if held is None else held
                self.whole_frames += self._is_frame_whole
                continue
            damage.note(DamagedLogError(LogFault.CORRUPT_FRAME, start))
            self.corrupt_frames += 1
            if self.corrupt_frames > _MAX_CORRUPT_FRAMES:
                raise BadLogError(LogFault.TOO_DAMAGED)
            if following is None:
                damage.has_lost_end = True
                return
            self._go_to(following)
            yield b"\n"  # What came before the hole must not be joined to what follows it.

    def _check_frame(self) -> list[bytes] | None:
        """Inflate the next frame. Returns its text, unless that is too much to hold."""
        held, size, start = [], 0, self._file.tell()
        for chunk in self._inflate():
            size += len(chunk)
            _check_size(log_bytes=self._checked_bytes + size)
            if size <= _HELD_BYTES:
                held.append(chunk)
        # What a corrupt frame ran over is read again, so it counts towards the limit.
        self._checked_bytes += size if self._is_frame_whole else size + self._file.tell() - start
        return held if size <= _HELD_BYTES else None

    def _find_frame(self, start: int, end: int | None) -> int | None:
        """Where a frame next begins. `end` keeps out what the host has appended meanwhile."""
        self._file.seek(start)
        window = b""
        while (end is None or start < end) and (chunk := self._file.read(_CHUNK_BYTES)):
            window, start = window[-3:] + chunk, start + len(chunk)
            if (found := window.find(zstandard.FRAME_HEADER)) >= 0:
                position = start - len(window) + found
                return position if end is None or position < end else None
        return None

    def _go_to(self, position: int) -> None:
        self._file.seek(position)
        self.cut = False

    def _inflate(self) -> Iterator[bytes]:
        frame, blocks = self._decompressor.decompressobj(), self._blocks()
        try:
            yield from map(frame.decompress, blocks)
        except zstandard.ZstdError:
            # Damage inside a frame that never ends is part of the torn tail.
            for _ in blocks:
                pass
        self._is_frame_whole = frame.eof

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


def _check_size(*, log_bytes: int, line_bytes: int = 0, log_lines: int = 0) -> None:
    if line_bytes > MAX_LINE_BYTES:
        raise BadLogError(LogFault.LINE_TOO_LONG)
    if log_bytes > MAX_LOG_BYTES:
        raise BadLogError(LogFault.TOO_LARGE)
    if log_lines > MAX_LOG_LINES:
        raise BadLogError(LogFault.TOO_MANY_LINES)
