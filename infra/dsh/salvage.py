"""The rows that are left in a damaged log, each under its own seq, because later events refer to seqs."""

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.infra.dsh.damage import Damage
from dsh_ebb.infra.dsh.log_faults import BadLogError, DamagedLogError, LogFault
from dsh_ebb.infra.dsh.log_text import Lines
from dsh_ebb.infra.dsh.older.layout import seqs_of
from dsh_ebb.infra.dsh.rows import Header
from dsh_ebb.infra.jsonlines import LineError, LineFault, MalformedLineError, parse_line

LOST = "dsh-ebb/lost"
"""The type of the row that stands for a lost event. It is never written."""

_MAX_LOST = 250_000
"""A seq that would take more stand-ins than this is taken to be damaged itself."""


class _Entry(NamedTuple):
    line: int
    seq: int
    events: int
    row: Json


_END = _Entry(0, -1, 0, {})


def salvage(header: Header, lines: Lines, damage: Damage) -> Iterator[Json]:
    """From seq 0, without gaps. Of two rows with one seq, the first counts."""
    expected = lost = last_sound_line = 0
    for (line, seq, events, row), following in pairwise(chain(_entries(header, lines, damage), [_END])):
        if seq != expected:
            _note(damage, MalformedLineError(LineFault.OUT_OF_ORDER, expected), line)
            # After a real gap, the next row counts on from this one. Otherwise this one's seq is wrong.
            if seq < expected or expected <= following.seq < seq or lost + seq - expected > _MAX_LOST:
                continue
            lost += seq - expected
            yield from ({"type": LOST, "seq": gap, "time": 0, "data": {}} for gap in range(expected, seq))
        expected, last_sound_line = seq + events, line
        yield row
    bad_lines = (fault.line or 0 for fault in damage.faults.values() if isinstance(fault, BadLogError))
    damage.has_lost_end |= max(bad_lines, default=0) > last_sound_line


def _entries(header: Header, lines: Lines, damage: Damage) -> Iterator[_Entry]:
    try:
        for number, line in lines:
            if entry := _entry(header, number, line, damage):
                yield entry
    except DamagedLogError as error:
        damage.note(error)
        damage.has_lost_end = True


def _entry(header: Header, number: int, line: bytes, damage: Damage) -> _Entry | None:
    try:
        row = parse_line(line)
        seq, events = seqs_of(header, row)
        if type(seq) is not int:
            raise MalformedLineError(LineFault.NO_SEQ)
    except MalformedLineError as error:
        _note(damage, error, number)
        return None
    except LineError as error:
        raise BadLogError(LogFault.BAD_LINE, error, number) from None
    return _Entry(number, seq, events, row)


def _note(damage: Damage, error: LineError, line: int) -> None:
    # A copy, as the error's traceback and context would keep the line in memory.
    damage.note(DamagedLogError(LogFault.BAD_LINE, MalformedLineError(error.fault, error.detail), line))
