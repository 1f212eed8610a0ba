"""The folder where DSH keeps its sessions, profiles and diagnostics."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from warnings import warn

from dsh_ebb.domain.base.errors import EbbWarning, RefusedError

_LOG_NAME = re.compile(r"session(?:\.v(?P<format>[1-9][0-9]*))?\.jsonl(?:\.zstd)?")
_UNSAFE_IN_FOLDER_NAME = re.compile(r"[^A-Za-z0-9._-]|\A\.\.?\Z")
_CANDIDATES_SHOWN = 5


@dataclass(frozen=True)
class Home:
    path: Path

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
    def diagnostics_path(self) -> Path:
        return self.path / "logs" / "dsh-ebb.log"

    def profile_folder(self, name: str) -> Path:
        if name in ("", ".", "..", "node_modules") or "/" in name or "\\" in name:
            raise RefusedError(f"{name!r} is not a profile name; give a plain name such as 'web'.")
        return self.path / "profiles" / name

    def logs(self) -> list[Path]:
        """The newest-format log of every session, ordered by workspace and then by id."""
        return [log for folder in self._session_folders() if (log := _newest_log(folder.path))]

    def find(self, session: str | Path) -> Path:
        """The log meant by a log file, a session folder, a session id or a unique prefix of an id."""
        # Unlike `Path.is_file`, these answer False for a name that is too long or out of reach.
        if log := Path(session) if os.path.isfile(session) else _newest_log(session):  # noqa: PTH113
            _warn_if_superseded(log.resolve().parent.parent.parent)
            return log
        matches = self._logs_by_id(str(session))
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise RefusedError(
                f"{str(session)!r} matches {len(matches)} sessions ({_list_folders(matches)}); "
                "give more of the id, or the session's folder."
            )
        raise RefusedError(
            f"{str(session)!r} is not a log file, a folder with a log, or a session id in {self.path}; "
            "list the ids with `dsh-ebb sessions`, or choose another home with --home."
        )

    def _logs_by_id(self, prefix: str) -> list[Path]:
        name = _folder_name(prefix)
        logs = [
            log
            for folder in self._session_folders()
            if name and folder.name.startswith(name) and (log := _newest_log(folder.path))
        ]
        return [log for log in logs if log.parent.name == name] or logs

    def _session_folders(self) -> Iterator[os.DirEntry[str]]:
        _warn_if_superseded(self.path / "sessions")
        for workspace in _entries(self.path / "sessions"):
            yield from _entries(workspace.path)


def _warn_if_superseded(sessions: Path) -> None:
    """Later builds of DSH move sessions into a database, and the log files stay behind as they were."""
    database = sessions / ".segments" / "sessions.sqlite"
    if os.path.exists(database):  # noqa: PTH110
        warn(
            f"DSH now keeps sessions in {database}, which this version cannot read. "
            "Results come from the older log files and may be out of date; upgrade dsh-ebb.",
            EbbWarning,
            stacklevel=1,
        )


def _entries(folder: Path | str) -> list[os.DirEntry[str]]:
    """A folder's entries by name. A stray file, or a folder that is gone or closed to us, has none."""
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except (OSError, ValueError):
        return []


def _newest_log(folder: Path | str) -> Path | None:
    """A migration leaves the older log beside the new one."""
    logs = [
        (int(match["format"] or 0), entry.path)
        for entry in _entries(folder)
        if (match := _LOG_NAME.fullmatch(entry.name))
    ]
    return Path(max(logs)[1]) if logs else None


def _folder_name(session_id: str) -> str:
    """The host's spelling of an id: `~XXXX` for each UTF-16 unit that is unsafe in a path."""

    def escape(match: re.Match[str]) -> str:
        return "~" + match[0].encode("utf-16-be", "surrogatepass").hex("~", 2).upper()

    return _UNSAFE_IN_FOLDER_NAME.sub(escape, session_id)


def _list_folders(logs: list[Path]) -> str:
    names = [f"{log.parent.name} in {log.parent.parent.name}" for log in logs[:_CANDIDATES_SHOWN]]
    return ", ".join(names + ["..."] * (len(logs) > _CANDIDATES_SHOWN))
