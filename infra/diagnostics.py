"""The engine's own log: rotated, and free of conversation text."""

import logging
import traceback
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from dsh_ebb.domain.base.errors import IllegalWriteError

_MAX_BYTES = 1_000_000


def log_to(path: Path) -> None:
    """The file appears with its first line. A log that cannot be written never stops the engine."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
    handler = _QuietHandler(path, maxBytes=_MAX_BYTES, backupCount=2, encoding="utf-8", delay=True)
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(process)d %(levelname)s %(message)s")


def describe_bug(error: Exception) -> str:
    """The type and the stack. An exception's message may quote the conversation; the guard's never does."""
    detail = f": {error}" if isinstance(error, IllegalWriteError) else ""
    return f"{type(error).__name__}{detail}\n{''.join(traceback.format_tb(error.__traceback__))}".rstrip()


class _QuietHandler(RotatingFileHandler):
    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802
        """The shim shows the last line of stderr as the cause of an exit, so keep this out of it."""
