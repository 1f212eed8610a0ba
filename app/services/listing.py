"""What is in a home. Only the start and the end of each log are read."""

from pathlib import Path
from typing import Literal

from dsh_ebb.domain.base.errors import Explain, UnreadableLogError
from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.base.text import one_line
from dsh_ebb.infra.dsh.archive import file_on_disk
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.dsh.titles import newest_title


class SessionEntry(Frozen):
    id: str
    path: str
    modified: int = 0
    """Epoch milliseconds."""
    bytes: int = 0
    kind: Literal["root", "fork", "subagent", "unreadable"] = "unreadable"
    workspace: str | None = None
    parent: str | None = None
    title: str = ""
    problem: str | None = None


def entries_in(home: Home, explain: Explain) -> list[SessionEntry]:
    return sorted((_entry(home, log, explain) for log in home.logs()), key=lambda entry: -entry.modified)


def _entry(home: Home, path: Path, explain: Explain) -> SessionEntry:
    log = LogFile(path)
    entry = SessionEntry(id=path.parent.name, path=str(path))
    try:
        with log.naming_errors():
            stat = file_on_disk(path).stat()
            entry = entry.model_copy(update={"modified": int(stat.st_mtime * 1000), "bytes": stat.st_size})
            header, title = log.header, one_line(newest_title(home, log), 60)
    except UnreadableLogError as error:
        return entry.model_copy(update={"problem": explain(error)})
    kind = "subagent" if header.is_subagent else "fork" if header.is_seeded else "root"
    facts = {"id": header.id, "kind": kind, "workspace": header.cwd, "parent": header.parent_session}
    return entry.model_copy(update=facts | {"title": title})
