"""Put events on disk as a stored session that the host will open."""

import re
from collections.abc import Iterable
from pathlib import Path

import zstandard

from dsh_ebb.demo.wire import compact
from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.infra.dsh.rows import LOG_FORMAT

MAX_PROJECT_NAME = 251
DELIVERY = "session-log-deepseek/delivery-accepted"
"""Says how much of the log was uploaded. It has to name the session that holds it."""


def log_path(home: Path, session: str, cwd: Path | str, *, compressed: bool) -> Path:
    project = _escape(re.sub(r"[/\\:]+", "-", str(cwd))).lstrip("-") or "root"
    folder = home / "sessions" / f"--{project[:MAX_PROJECT_NAME]}--" / _escape(session)
    return folder / f"session.v{LOG_FORMAT}.jsonl{'.zstd' if compressed else ''}"


def write_log(
    home: Path,
    session: str,
    rows: Iterable[Json],
    *,
    cwd: Path | str,
    compressed: bool = False,
    header: Json | None = None,
) -> Path:
    """Store `rows`, which are the events of any session, under this id. `header` adds fields."""
    first_row = {"type": "session", "version": LOG_FORMAT, "createdAt": 0, "isSeeded": False}
    first_row |= {"delegationDepth": 0, **(header or {}), "id": session, "cwd": str(cwd)}
    # Like the host: the header has a frame to itself, and a frame ends where a step is about to start.
    batches: list[list[Json]] = [[first_row], []]
    for row in rows:
        if row["type"] == "step/start":
            batches.append([])
        elif row["type"] == "session/end-seed" and row["data"].get("inherited"):
            first_row["isSeeded"] = True
        elif row["type"] == DELIVERY:
            row = row | {"data": row["data"] | {"sessionId": session}}
        batches[-1].append(row)
    path = log_path(home, session, cwd, compressed=compressed)
    path.parent.mkdir(parents=True, exist_ok=True)
    compressor = zstandard.ZstdCompressor(write_checksum=True)
    with path.open("wb") as file:
        for batch in filter(None, batches):
            # `backslashreplace` turns a lone surrogate into the JSON escape that the host writes.
            lines = "".join(f"{compact(row)}\n" for row in batch).encode("utf-8", "backslashreplace")
            file.write(compressor.compress(lines) if compressed else lines)
    return path


def _escape(name: str) -> str:
    def as_units(unsafe: re.Match[str]) -> str:
        return "~" + unsafe[0].encode("utf-16-be", "surrogatepass").hex("~", 2).upper()

    return re.sub(r"[^A-Za-z0-9._-]+", as_units, name)
