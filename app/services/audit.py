"""The audit: what left the context, when, why and with what saving, in one session or in all."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from operator import attrgetter
from pathlib import Path, PurePosixPath
from typing import Any

from dsh_ebb.domain.audit import PENDING, Actor, AuditEntry, Kind, Status, counted_once
from dsh_ebb.domain.base.errors import Explain, RefusedError, UnreadableLogError
from dsh_ebb.domain.conversation import paths
from dsh_ebb.infra.dsh.archive import stamp_of
from dsh_ebb.infra.dsh.damage import Damage
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.infra.index.operations import AuditIndex, Reading
from dsh_ebb.infra.times import Moment, epoch_ms
lazy from dsh_ebb.infra.dsh.logfile import LogFile
lazy from dsh_ebb.infra.replay import Replay

Progress = Callable[[Sequence[Path]], Iterable[Path]]
"""Wraps the logs that have to be read, as `rich.progress.track` and `tqdm` do."""

Matcher = Callable[[AuditEntry], bool]

_LOGS_PER_SAVE = 100
"""A commit costs as much as reading a log, and an interrupted scan keeps what it has saved."""


@dataclass
class UnknownChoiceError(RefusedError):
    word: str
    choices: list[str]


@dataclass(frozen=True)
class Audit:
    operations: list[AuditEntry]
    """Oldest first."""
    sessions: int
    """How many logs were readable, whether or not they had a match."""
    unreadable: dict[Path, str]
    """The logs that were skipped, each with the cause and the remedy."""
    damaged: dict[Path, Damage] = field(default_factory=dict)
    """The logs that were read only in part."""

    @property
    def tokens_freed(self) -> int:
        return sum(entry.tokens_freed for entry in self.operations)

    @property
    def pending(self) -> list[AuditEntry]:
        return [entry for entry in self.operations if entry.is_pending]

    def to_json(self) -> dict[str, Any]:
        return {
            "operations": [entry.to_json() for entry in self.operations],
            "sessions": self.sessions,
            "tokensFreed": self.tokens_freed,
            "pending": len(self.pending),
            "unreadable": [{"path": str(path), "problem": why} for path, why in self.unreadable.items()],
        }


def matcher(
    workspace: str | Path | None,
    since: Moment | None,
    until: Moment | None,
    kind: str | Iterable[str],
    status: str | Iterable[str],
    actor: str | Iterable[str],
) -> Matcher:
    first = -math.inf if since is None else epoch_ms(since)
    last = math.inf if until is None else epoch_ms(until, end_of_day=True)
    kinds, actors, statuses = _chosen(Kind, kind), _chosen(Actor, actor), _statuses(status)
    is_inside = inside(workspace)

    def matches(entry: AuditEntry) -> bool:
        return (
            entry.kind in kinds
            and entry.actor in actors
            and entry.status in statuses
            and first <= entry.time_ms <= last
            and is_inside(entry.workspace)
        )

    return matches


def audit_log(log: Path, matches: Matcher) -> Audit:
    reading, damage = _read(log)
    return Audit(list(filter(matches, reading.entries)), 1, {}, {log: damage} if damage else {})


def audit_home(home: Home, matches: Matcher, progress: Progress, explain: Explain) -> Audit:
    by_log, unreadable, damaged = _read_home(home, progress, explain)
    found = counted_once(entry for entries in by_log for entry in entries if matches(entry))
    return Audit(sorted(found, key=attrgetter("time_ms", "session", "seq")), len(by_log), unreadable, damaged)


def _read_home(
    home: Home, progress: Progress, explain: Explain
) -> tuple[list[list[AuditEntry]], dict[Path, str], dict[Path, Damage]]:
    index, logs = AuditIndex(home), home.logs()
    known, unreadable, damaged, unsaved = index.load(logs), {}, {}, []
    changed = [log for log in logs if log not in known]
    for log in progress(changed) if changed else ():
        try:
            reading, damage = _read(log)
        except UnreadableLogError as error:
            unreadable[log] = explain(error)
            continue
        known[log] = reading.entries
        if damage:  # It stays out of the index, so that every audit reads it and reports it.
            damaged[log] = damage
            continue
        unsaved.append(reading)
        if len(unsaved) == _LOGS_PER_SAVE:
            index.save(unsaved)
            unsaved.clear()
    if unsaved:
        index.save(unsaved)
    return [known[log] for log in logs if log in known], unreadable, damaged


def _read(log: Path) -> tuple[Reading, Damage]:
    stamp, file = stamp_of(log), LogFile(log)
    with file.naming_errors():
        return Reading(log, stamp, *Replay.skim(file.rows(), file.header, file.damage)), file.damage


def _statuses(words: str | Iterable[str]) -> set[Status]:
    """`pending` stands for both of the open statuses."""
    words = [words] if isinstance(words, str) else words
    return _chosen(
        Status, [status for word in words for status in (PENDING if word == "pending" else [word])]
    )


def _chosen[Word: StrEnum](vocabulary: type[Word], words: str | Iterable[str]) -> set[Word]:
    """Choosing none is choosing all."""
    chosen = [words] if isinstance(words, str) else list(words)
    for word in chosen:
        if word not in list(vocabulary):
            raise UnknownChoiceError(word, list(vocabulary))
    return set(map(vocabulary, chosen)) or set(vocabulary)


def inside(folder: str | Path | None) -> Callable[[str | None], bool]:
    if folder is None:
        return lambda _: True
    # As given too: the log may name a link, or a folder on another machine.
    names = Path(folder), Path(folder).absolute(), Path(folder).resolve()
    tops = [paths.resolve(str(name), "") for name in names if name.parts]
    return cache(
        lambda cwd: (
            cwd is not None and any(PurePosixPath(paths.resolve(cwd, "")).is_relative_to(top) for top in tops)
        )
    )
