"""All terminal output goes through here, so that no control sequence from a conversation gets out."""

import io
import json
import re
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from rich.cells import cell_len

from dsh_ebb.domain.base.errors import EbbError

# C0 but for tab and line feed, DEL, C1, and the marks that reorder or break a line.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class _RedirectedOutput(io.FileIO):
    """Reports a failed write as an expected error, whichever library did the writing."""

    _has_failed = False

    def write(self, data: Any) -> int:
        if self._has_failed:
            return len(data)  # Python flushes once more as it exits.
        try:
            return super().write(data)
        except OSError as error:
            self._has_failed = True
            raise EbbError(f"Cannot write the output: {error.strerror}.") from error


def prepare_stdout() -> None:
    """A terminal keeps its own encoding; a file or a pipe gets UTF-8."""
    if sys.stdout is None:
        raise EbbError("Cannot write the output: standard output is closed.")
    if not sys.stdout.isatty():
        output = io.BufferedWriter(_RedirectedOutput(sys.stdout.fileno(), "w", closefd=False))
        sys.stdout = io.TextIOWrapper(output, "utf-8", "backslashreplace")
    elif isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def escape(text: str) -> str:
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def show(text: str) -> None:
    print(escape(text))


def warn(text: str) -> None:
    print(escape(text), file=sys.stderr)


def show_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def show_table(headings: Sequence[str], rows: Iterable[Sequence[str | int]]) -> None:
    """Plain columns that never wrap or cut an id. Numbers align to the right."""
    body = list(rows)
    numeric = [any(isinstance(row[column], int) for row in body) for column in range(len(headings))]
    lines = [[_cell(value) for value in row] for row in (headings, *body)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        cells = zip(line, gaps, numeric, strict=True)
        print("  ".join(gap + cell if right else cell + gap for cell, gap, right in cells).rstrip())


def local_time(epoch_ms: int) -> str:
    try:
        return f"{datetime.fromtimestamp(epoch_ms / 1000):%Y-%m-%d %H:%M}"
    except (OverflowError, OSError, ValueError):
        return str(epoch_ms)


def _cell(value: str | int) -> str:
    return f"{value:,}" if isinstance(value, int) else escape(value).replace("\n", "\\n").replace("\t", " ")
