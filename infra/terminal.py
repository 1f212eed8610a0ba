"""Standard output for the CLI, where a failed write is an expected error."""

import io
import sys
from dataclasses import dataclass
from typing import Any

from dsh_ebb.domain.base.errors import EbbError


@dataclass
class OutputError(EbbError):
    cause: OSError | None = None
    """None if the stream was closed from the start."""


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
            raise OutputError(error) from error


def prepare_stdout() -> None:
    """A terminal keeps its own encoding; a file or a pipe gets UTF-8."""
    if sys.stdout is None:
        raise OutputError
    if not sys.stdout.isatty():
        output = io.BufferedWriter(_RedirectedOutput(sys.stdout.fileno(), "w", closefd=False))
        sys.stdout = io.TextIOWrapper(output, "utf-8", "backslashreplace")
    elif isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
