"""Searching all that was said in many sessions, through the index."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from dsh_ebb.domain.base.errors import Explain, UnreadableLogError
from dsh_ebb.domain.recall.hits import Hits
from dsh_ebb.domain.recall.search import Query, search
from dsh_ebb.infra.dsh.archive import stamp_of
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.infra.index.corpus import IndexedTexts
from dsh_ebb.infra.index.file import IndexFile, Recorder, key_of
from dsh_ebb.infra.index.texts import IndexedSession, Revision, TextStore
from dsh_ebb.services.audit import Progress
lazy from dsh_ebb.infra.index.following import follow, identify

IsWanted = Callable[[IndexedSession], bool]

_PATIENCE_SECONDS = 60
"""Another process may be indexing. It holds the lock for one batch at a time."""


@dataclass(frozen=True)
class Findings:
    hits: Hits
    unreadable: dict[Path, str]
    damaged: list[Path]


class Standing:
    """How the index stands against the logs that there are now."""

    def __init__(self, store: TextStore, home: Home, is_wanted: IsWanted) -> None:
        self.logs = {key_of(log): log for log in home.logs()}
        self.known = known = store.sessions()
        self.gone = known.keys() - self.logs.keys()
        self.changed = [
            key for key, log in self.logs.items() if key not in known or known[key].stamp != stamp_of(log)
        ]
        self._is_wanted = is_wanted

    @property
    def wanted(self) -> dict[str, IndexedSession]:
        present = ((key, self.known.get(key)) for key in self.logs)
        return {key: session for key, session in present if session and self._is_wanted(session)}

    @property
    def is_behind(self) -> bool:
        """A log that is known to be of no interest may change as it likes."""
        wanted = self.wanted
        placed = {key for key, session in self.known.items() if not session.is_unreadable}
        has_news = any(key in wanted or key not in placed for key in self.changed)
        return has_news or any(not (s.is_complete or s.is_unreadable) for s in wanted.values())


def search_home(
    home: Home, is_wanted: IsWanted, query: Query, progress: Progress, explain: Explain
) -> Findings:
    def catch_up_and_search(recorder: Recorder) -> Findings:
        store = TextStore(recorder)
        standing = Standing(store, home, is_wanted)
        unreadable = _catch_up(store, standing, progress, explain)
        wanted = standing.wanted
        corpus = IndexedTexts(store, wanted, query.filters, is_all=len(wanted) == len(standing.logs))
        damaged = [standing.logs[key] for key, session in wanted.items() if session.is_damaged]
        return Findings(search([corpus], query), unreadable, damaged)

    return IndexFile(home).use(catch_up_and_search, _PATIENCE_SECONDS)


def index_home(home: Home, is_wanted: IsWanted) -> None:
    def catch_up(recorder: Recorder) -> None:
        store = TextStore(recorder)
        _catch_up(store, Standing(store, home, is_wanted), iter, str)

    IndexFile(home).use(catch_up, _PATIENCE_SECONDS)


def _catch_up(store: TextStore, standing: Standing, progress: Progress, explain: Explain) -> dict[Path, str]:
    """Say which logs could not be read, and why."""
    if standing.gone:
        store.forget(standing.gone)
    if not standing.changed and all(session.is_complete for session in standing.wanted.values()):
        return {}
    identify(store, (standing.logs[key] for key in standing.changed))
    standing.known = store.sessions()
    unreadable = {}
    for log in progress(due) if (due := _oldest_first(standing)) else ():
        try:
            follow(store, log)
        except UnreadableLogError as error:
            unreadable[log] = explain(error)
            if known := store.session(key := key_of(log)):
                store.revise([Revision(key, known, replace(known, is_unreadable=True))])
    standing.known = store.sessions()
    return unreadable


def _oldest_first(standing: Standing) -> Sequence[Path]:
    """Then what was indexed last is the newest, which is where a search for a common word starts."""
    due = {key: session for key, session in standing.wanted.items() if not session.is_complete}
    return [standing.logs[key] for key in sorted(due, key=lambda key: due[key].created_at)]
