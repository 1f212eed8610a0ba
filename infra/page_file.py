"""Writes a page about a log to the file that the user named, and never over a log."""

from dataclasses import dataclass
from pathlib import Path

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.infra.dsh.archive import file_on_disk

_LOG_ENDINGS = ".jsonl", ".jsonl.zstd", ".zip"


@dataclass
class OutputIsALogError(RefusedError):
    output: Path


@dataclass
class UnwritableFileError(RefusedError):
    output: Path
    cause: OSError


def write_page(output: Path, page: str, *, source: Path) -> int:
    """Return its size in bytes."""
    try:
        if output.resolve().name.endswith(_LOG_ENDINGS) or (
            output.exists() and output.samefile(file_on_disk(source))
        ):
            raise OutputIsALogError(output)
        return output.write_bytes(page.encode())
    except OSError as error:
        raise UnwritableFileError(output, error) from error
