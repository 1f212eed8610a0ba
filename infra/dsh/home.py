"""The folder where DSH keeps its sessions, profiles and diagnostics."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from dsh_ebb.domain.base.errors import RefusedError, UnreadableLogError
from dsh_ebb.infra.dsh.archive import is_zip, logs_in, zip_around
from dsh_ebb.infra.dsh.log_names import newest_log_name
lazy from dsh_ebb.infra.dsh.logfile import LogFile

_UNSAFE_IN_FOLDER_NAME = re.compile(r"[^A-Za-z0-9._-]|\A\.\.?\Z")


@dataclass
class BadProfileNameError(RefusedError):
    name: str


@dataclass
class NoHomeError(RefusedError):
    home: Path


@dataclass
class NoSuchSessionError(RefusedError):
    session: str
    home: Path


@dataclass
class AmbiguousSessionError(RefusedError):
    session: str
    logs: list[Path]


@dataclass
class NotOneInZipError(RefusedError):
    archive: Path
    session: str
    matches: int


@dataclass(frozen=True)
class Home:
    """An exported zip can stand for one, with sessions and nothing else."""

    path: Path
    moved_sessions: Path | None = None
    """A running DSH says where its sessions are, since a setting can move them."""

    @classmethod
    def locate(cls, path: Path | str | None = None) -> Self:
        """The given folder, else `$DSH_HOME` unless it is blank, else `~/.dsh`. It need not exist."""
        if path is None:
            from_environment = os.environ.get("DSH_HOME", "")
            path = from_environment if from_environment.strip() else "~/.dsh"
        path = Path(path)
        # Like the host, leave `~name` alone.
        return cls((path.expanduser() if path.parts[:1] == ("~",) else path).absolute())

    @property
    def sessions(self) -> Path:
        return self.moved_sessions or self.path / "sessions"

    @property
    def exists(self) -> bool:
        return self.path.is_dir() or is_zip(self.path)

    @property
    def diagnostics_path(self) -> Path:
        return self.path / "logs" / "dsh-ebb.log"

    @property
    def plugin_folder(self) -> Path:
        """Where the shim builds its engines, for every profile."""
        return self.path / "dsh-ebb"

    @property
    def last_engine_record(self) -> Path:
        """The shim notes here which engine it last found or built."""
        return self.plugin_folder / "last-engine.json"

    def profile_folder(self, name: str) -> Path:
        if name in ("", ".", "..", "node_modules") or "/" in name or "\\" in name:
            raise BadProfileNameError(name)
        return self.path / "profiles" / name

    def logs(self) -> list[Path]:
        """The newest-format log of every session, ordered by workspace and then by id."""
        if is_zip(self.path):
            return logs_in(self.path)
        return [log for folder in self._session_folders() if (log := _newest_log(folder.path))]

    def find(self, session: str | Path) -> Path:
        """The log meant by a log file, a session folder, a session id or a unique prefix of an id.

        A zip means the session that was exported, and `ZIP/ID` another one inside it.
        """
        if log := _log_at(session):
            return _find_in_zip(log, "") if is_zip(log) else log
        if archive := zip_around(Path(session)):
            return _find_in_zip(archive, str(Path(session).relative_to(archive)))
        if is_zip(self.path):
            return _find_in_zip(self.path, str(session))
        matches = self.logs_by_id(str(session))
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise AmbiguousSessionError(str(session), matches)
        raise NoSuchSessionError(str(session), self.path)

    def superseding_database(self, session: str | Path | None = None) -> Path | None:
        """Later builds of DSH move sessions into a database, and the log files stay behind as they were."""
        log = None if session is None else _log_at(session)
        sessions = log.resolve().parent.parent.parent if log else self.sessions
        database = sessions / ".segments" / "sessions.sqlite"
        return database if os.path.exists(database) else None  # noqa: PTH110

    def logs_by_id(self, prefix: str) -> list[Path]:
        """Those with exactly this id, or else with one that begins so."""
        name = _folder_name(prefix)
        logs = [
            log
            for folder in self._session_folders()
            if name and folder.name.startswith(name) and (log := _newest_log(folder.path))
        ]
        return [log for log in logs if log.parent.name == name] or logs

    def _session_folders(self) -> Iterator[os.DirEntry[str]]:
        for workspace in _entries(self.sessions):
            yield from _entries(workspace.path)


def _log_at(path: str | Path) -> Path | None:
    # Unlike `Path.is_file`, these answer False for a name that is too long or out of reach.
    return Path(path) if os.path.isfile(path) else _newest_log(path)  # noqa: PTH113


def _entries(folder: Path | str) -> list[os.DirEntry[str]]:
    """A folder's entries by name. A stray file, or a folder that is gone or closed to us, has none."""
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except OSError, ValueError:
        return []


def _newest_log(folder: Path | str) -> Path | None:
    name = newest_log_name(entry.name for entry in _entries(folder))
    return Path(folder, name) if name else None


def _find_in_zip(archive: Path, session: str) -> Path:
    """Without a name, the session at the top. With one, the session of that path, id or id prefix."""
    logs = logs_in(archive)
    if not session:
        matches = [log for log in logs if len(log.parts) == len(logs[0].parts)]
    elif not (matches := [log for log in logs if archive / session in (log, log.parent)]):
        # The export names a folder after each session but the one at the top.
        ids = {log: log.parent.name for log in logs} | {logs[0]: _id_in(logs[0])}
        matches = [log for log in logs if ids[log] == session]
        matches = matches or [log for log in logs if ids[log].startswith(session)]
    if len(matches) != 1:
        raise NotOneInZipError(archive, session, len(matches))
    return matches[0]


def _id_in(log: Path) -> str:
    try:
        return LogFile(log).header.id
    except UnreadableLogError:
        return log.parent.name


def _folder_name(session_id: str) -> str:
    """The host's spelling of an id: `~XXXX` for each UTF-16 unit that is unsafe in a path."""

    def escape(match: re.Match[str]) -> str:
        return "~" + match[0].encode("utf-16-be", "surrogatepass").hex("~", 2).upper()

    return _UNSAFE_IN_FOLDER_NAME.sub(escape, session_id)
