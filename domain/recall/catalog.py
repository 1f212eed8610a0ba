"""What recall has worked out about a session. It is brought up to date on use, and never during a replay."""

from collections.abc import Iterable
from operator import attrgetter

from dsh_ebb.domain.conversation.refs import ref_in
from dsh_ebb.domain.recall.changes import FileChanges
from dsh_ebb.domain.recall.filters import Filters, parts_under
from dsh_ebb.domain.recall.index import RecallIndex
from dsh_ebb.domain.recall.ranking import Chunks, Survey
from dsh_ebb.domain.recall.reading import find
from dsh_ebb.domain.recall.searchable import Searchable
from dsh_ebb.domain.recall.sources import Source, sources_in
from dsh_ebb.domain.recall.terms import Terms


class Catalog:
    def __init__(self, index: RecallIndex, workspace: str) -> None:
        self.index = index
        self.files = FileChanges(index.results, workspace)
        self._sources: list[Source] = []
        self._nodes_seen = 0
        self._chunks = Chunks()
        self._not_chunked: list[Source] = []

    def sources(self) -> list[Source]:
        """Newest first."""
        if nodes := self.index.removed[self._nodes_seen :]:
            self._nodes_seen += len(nodes)
            new = list(sources_in(nodes, self.files))
            self._sources = sorted(self._sources + new, key=attrgetter("age"))
            # A pruned result says nothing that its original does not.
            self._not_chunked += [source for source in new if not source.is_pruned]
        return self._sources

    def chunks(self) -> Chunks:
        """Of the sources as they were last asked for."""
        for source in self._not_chunked:
            self._chunks.add(source)
        self._not_chunked.clear()
        return self._chunks


class RemovedTexts:
    """The corpus of one search in a session: what has left its context and passes the filters."""

    def __init__(self, catalog: Catalog, filters: Filters) -> None:
        sources = catalog.sources()
        if filters.ref.strip():
            parts = set(parts_under(find(ref_in(filters.ref), catalog.index)))
            sources = [source for source in sources if source.part in parts]
        if filters:
            sources = list(filter(filters.test((s.tool for s in sources), catalog.files.workspace), sources))
        self._catalog, self._sources, self._is_filtered = catalog, sources, bool(filters)
        self.count = len(sources)

    def texts(self, holding: str = "") -> Iterable[Searchable]:
        return self._sources

    def survey(self, terms: Terms) -> Survey:
        return self._catalog.chunks().survey(terms, set(self._sources) if self._is_filtered else None)
