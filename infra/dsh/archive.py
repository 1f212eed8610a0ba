"""DSH's exported zip, read in place. A log inside has a path as if the zip were a folder.

DSH puts the session's log at the top, each descendant's under `subagents/<id>/`, and attachments under
`media/` and `files/`. `zipfile` is imported late, as most commands never meet a zip.
"""

import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from io import BufferedReader, RawIOBase
from pathlib import Path
from typing import Any, cast
lazy from zipfile import BadZipFile, ZipFile, ZipInfo

from dsh_ebb.infra.dsh.log_faults import MAX_LOG_BYTES, BadLogError, LogFault, naming_errors
from dsh_ebb.infra.dsh.log_names import newest_log_name

_SIGNATURES = b"PK\3\4", b"PK\5\6"
_ENCRYPTED = 0b1
_STORED_OR_DEFLATED = 0, 8
"""`zipfile` inflates the other methods without any bound on memory."""
_NOT_A_SESSION = re.compile(r"(^|/)(__MACOSX|\.\.|files/\w\w/\w{64})/|^\w:")
"""A Mac's metadata, a log that was attached to a message, and a path that leads out of the zip."""


def is_zip(path: Path | str) -> bool:
    """By its first bytes, so that one which was cut short or renamed counts too."""
    with suppress(OSError):
        if os.path.isfile(path):  # noqa: PTH113 - `Path.is_file` raises for a name that is too long.
            with Path(path).open("rb") as file:
                return file.read(4) in _SIGNATURES
    return False


def zip_around(path: Path) -> Path | None:
    """The zip that the path leads into, if any."""
    return None if os.path.exists(path) else next(filter(is_zip, path.parents), None)  # noqa: PTH110


def file_on_disk(log: Path) -> Path:
    return zip_around(log) or log


def stamp_of(log: Path) -> str:
    """It changes when the log is appended to, truncated, edited or replaced. Take it before reading."""
    try:
        stat = file_on_disk(log).stat()
    except OSError:
        return ""
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_ino}"


def logs_in(archive: Path) -> list[Path]:
    """The newest-format log of each session, from the top down."""
    with naming_errors(archive):
        _, members = _directory(archive, stamp_of(archive))
    return sorted(members, key=lambda log: (len(log.parts), log))


@contextmanager
def open_log(log: Path) -> Iterator[BufferedReader]:
    if not (archive := zip_around(log)):
        with log.open("rb") as file:
            yield file
        return
    opened, members = _directory(archive, stamp_of(archive))
    with _as_broken_zip():
        if not (member := members.get(log)):
            raise BadLogError(LogFault.NO_LOG_IN_ZIP)
        if member.flag_bits & _ENCRYPTED:
            raise BadLogError(LogFault.ENCRYPTED_ZIP)
        if member.compress_type not in _STORED_OR_DEFLATED:
            raise BadLogError(LogFault.ZIP_METHOD)
        with _as_broken_zip(ValueError, OverflowError, OSError):
            stream = opened.open(member)
        with BufferedReader(cast("Any", stream)) as file:
            yield file


@lru_cache(maxsize=1)
def _directory(archive: Path, _stamp: str) -> tuple[ZipFile, dict[Path, ZipInfo]]:
    """Reading it again for each log in the zip would take quadratic time."""
    with _as_broken_zip(ValueError, OverflowError):
        opened = ZipFile(_ClosedBetweenReads(archive))
    return opened, _members(archive, opened)


class _ClosedBetweenReads(RawIOBase):
    """Windows would not let the user move or delete a zip that was kept open."""

    def __init__(self, path: Path) -> None:
        self._path, self._position = path, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        with self._in_place() as file:
            return file.seek(offset, whence)

    def read(self, size: int = -1) -> bytes:
        with self._in_place() as file:
            return file.read(size)

    @contextmanager
    def _in_place(self) -> Iterator[BufferedReader]:
        with self._path.open("rb") as file:
            file.seek(self._position)
            yield file
            self._position = file.tell()


@contextmanager
def _as_broken_zip(*also: type[Exception]) -> Iterator[None]:
    """`zipfile` reports a bad name or offset with built-in errors, which elsewhere would be our own bugs."""
    faults: tuple[type[Exception], ...] = BadZipFile, zlib.error, EOFError, NotImplementedError, *also
    try:
        yield
    except faults:
        raise BadLogError(LogFault.BROKEN_ZIP) from None


def _members(archive: Path, opened: ZipFile) -> dict[Path, ZipInfo]:
    folders: defaultdict[str, dict[str, ZipInfo]] = defaultdict(dict)
    for member in opened.infolist():
        path = member.filename.replace("\\", "/").lstrip("/")  # Some Windows tools write backslashes.
        if not _NOT_A_SESSION.search(path):
            folder, _, name = path.rpartition("/")
            folders[folder][name] = member
    logs = {
        archive / folder / newest: files[newest]
        for folder, files in folders.items()
        if (newest := newest_log_name(files))
    }
    if not logs:
        raise BadLogError(LogFault.NO_LOG_IN_ZIP)
    # `zipfile` never gives more than a member declares, so a bomb is refused before any of it is inflated.
    if sum(member.file_size for member in logs.values()) > MAX_LOG_BYTES:
        raise BadLogError(LogFault.TOO_LARGE)
    return logs
