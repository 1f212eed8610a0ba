"""Recall across the sessions of one workspace, for the model and the tab.

A session belongs to it if its header names exactly the same folder, which is DSH's own rule. Nothing here
indexes: that is left to another process, so that no step waits for it.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from dsh_ebb.domain.base.errors import EbbError
from dsh_ebb.domain.recall.catalog import RemovedTexts
from dsh_ebb.domain.recall.hits import Hits
from dsh_ebb.domain.recall.index import Target
from dsh_ebb.domain.recall.reading import find_anywhere
from dsh_ebb.domain.recall.search import Query, search
from dsh_ebb.domain.settings import Settings
from dsh_ebb.infra.dsh.archive import stamp_of
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.index.corpus import IndexedTexts, logs_holding
from dsh_ebb.infra.index.file import IndexFile, Recorder, key_of
from dsh_ebb.infra.index.texts import IndexedSession, TextStore
from dsh_ebb.infra.replay import Replay
from dsh_ebb.services.all_sessions import Standing, index_home
from dsh_ebb.services.session import OpenSession

_MOST_ANCESTORS = 8


class Workspace:
    """As one session in it sees the others."""

    def __init__(self, sessions_folder: str, folder: str, session_id: str) -> None:
        self._home = Home(Path(sessions_folder).parent, Path(sessions_folder))
        self._folder, self._session_id = folder, session_id
        self.needs_indexing = False

    def index(self) -> None:
        index_home(self._home, self._is_another)

    def search(self, own: RemovedTexts, query: Query) -> Hits:
        def search_both(recorder: Recorder) -> Hits:
            store = TextStore(recorder)
            standing = Standing(store, self._home, self._is_another)
            self.needs_indexing = standing.is_behind or bool(standing.gone)
            others = IndexedTexts(store, standing.wanted, query.filters, is_all=False)
            return search([own, others], query).model_copy(update={"incomplete": standing.is_behind})

        return IndexFile(self._home).use(search_both)

    def find(self, ref: str, parent: str | None) -> tuple[Replay, Target] | None:
        """The text always comes from the log itself, so the index can only fail to find it."""
        for log in self._logs_that_may_hold(ref, parent):
            with suppress(EbbError):
                if LogFile(log).header.cwd == self._folder:
                    replay = _replay_of(log, stamp_of(log))
                    target = find_anywhere(ref, replay.state.recall, replay.state.surface)
                    _last_read[self._folder] = log
                    return replay, target
        return None

    def _logs_that_may_hold(self, ref: str, parent: str | None) -> Iterator[Path]:
        """The index knows only whole texts. Other refs come from a parent, or the last page read."""
        with suppress(EbbError):
            keys = IndexFile(self._home).use(
                lambda recorder: logs_holding(TextStore(recorder), ref, self._folder)
            )
            yield from (log for log in self._home.logs() if key_of(log) in keys)
        yield from filter(None, [_last_read.get(self._folder)])
        with suppress(EbbError):
            for _ in range(_MOST_ANCESTORS):
                if not (logs := self._home.logs_by_id(parent) if parent else None):
                    return
                yield from logs
                parent = LogFile(logs[0]).header.parent_session

    def _is_another(self, session: IndexedSession) -> bool:
        return session.workspace == self._folder and session.id != self._session_id


_last_read: dict[str, Path] = {}
"""By workspace."""


@lru_cache(maxsize=1)
def _replay_of(log: Path, _stamp: str) -> Replay:
    """A long text is read a page at a time."""
    return OpenSession.stored(LogFile(log), Settings()).replay
