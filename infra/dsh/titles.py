"""A session's newest title, found in a time that does not grow with its log."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from io import SEEK_END
from itertools import islice

import zstandard

from dsh_ebb.domain.base.errors import UnreadableLogError
from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.infra.dsh.archive import open_log
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.jsonlines import parse_line

_TITLE_EVENT = "session/title"
_FIRST_EVENTS = 40
"""DSH titles a session during its first step."""
_TAIL_BYTES = 2**15
_INFLATED_TAIL_BYTES = 2**20


def newest_title(home: Home, log: LogFile) -> str:
    """DSH's cache knows of a rename anywhere in the log, but lags by seconds, so the log's end goes first."""
    return (
        _last_title(_titles_in_tail(log))
        or _cached_title(home, log)
        or _last_title(islice(log.rows(), _FIRST_EVENTS))
    )


def title_in(row: Json) -> str | None:
    """The title that a row gives the session, if it gives one."""
    data = row.get("data")
    return str(data.get("title", "")) if row.get("type") == _TITLE_EVENT and isinstance(data, dict) else None


def _last_title(rows: Iterable[Json]) -> str:
    titles = [title for title in map(title_in, rows) if title is not None]
    return titles[-1] if titles else ""


def _titles_in_tail(log: LogFile) -> list[Json]:
    rows, tail, marker = [], _tail(log), _TITLE_EVENT.encode()
    for line in tail.split(b"\n") if marker in tail else ():
        if marker in line:
            with suppress(UnreadableLogError):  # The first and the last line may be cut.
                rows.append(parse_line(line))
    return rows


def _tail(log: LogFile) -> bytes:
    with open_log(log.path) as file:
        is_compressed = file.peek().startswith(zstandard.FRAME_HEADER)
        file.seek(max(0, file.seek(0, SEEK_END) - _TAIL_BYTES))
        tail = file.read(_TAIL_BYTES)
    if not is_compressed:
        return tail
    for frame in re.finditer(re.escape(zstandard.FRAME_HEADER), tail):
        with suppress(zstandard.ZstdError):  # These four bytes can also occur inside a frame.
            reader = zstandard.ZstdDecompressor().stream_reader(
                tail[frame.start() :], read_across_frames=True
            )
            return reader.read(_INFLATED_TAIL_BYTES)
    return b""


def _cached_title(home: Home, log: LogFile) -> str:
    path = home.path / "storages" / "session_projcache" / "sessions" / f"{log.path.parent.name}.json"
    try:
        record = json.loads(path.read_bytes())["record"]
        identity, title = record["identity"], record["rows"]["title"]["val"]
        owner = identity["createdAt"], identity.get("cwd")
    except OSError, ValueError, LookupError, TypeError:
        return ""
    return title if owner == (log.header.created_at, log.header.cwd) and isinstance(title, str) else ""
