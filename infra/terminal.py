"""Standard output for the CLI, where a failed write is an expected error."""

import io
import locale
import os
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


def is_chinese_locale() -> bool:
    """Windows sets none of these variables, and names the language in full."""
    names = (os.environ.get(variable) for variable in ("LC_ALL", "LC_MESSAGES", "LANG"))
    return (next(filter(None, names), None) or locale.getlocale()[0] or "").startswith(("zh", "Chinese"))


def prepare_stdout() -> None:
    """A terminal keeps its own encoding; a file or a pipe gets UTF-8."""
    if sys.stdout is None:
        raise OutputError
    if not sys.stdout.isatty():
        output = io.BufferedWriter(_RedirectedOutput(sys.stdout.fileno(), "w", closefd=False))
        sys.stdout = io.TextIOWrapper(output, "utf-8", "backslashreplace")
    elif isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
