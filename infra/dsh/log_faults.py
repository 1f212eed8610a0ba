"""The limits on a log, and the ways in which reading one can fail."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from dsh_ebb.domain.base.errors import UnreadableLogError

MAX_LOG_BYTES = 2 * 2**30
"""After decompression. A session of ten million tokens takes about 100 MB."""

MAX_LOG_LINES = 5_000_000
"""Blank ones included."""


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
    TOO_DAMAGED = auto()
    BROKEN_ZIP = auto()
    ENCRYPTED_ZIP = auto()
    ZIP_METHOD = auto()
    NO_LOG_IN_ZIP = auto()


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


@contextmanager
def naming_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except LogFileError:
        raise
    except UnreadableLogError as error:
        raise LogFileError(path, error) from None
    except OSError as error:
        raise LogFileError(path, BadLogError(LogFault.CANNOT_OPEN, error.strerror)) from error
