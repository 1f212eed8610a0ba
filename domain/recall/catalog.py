"""What recall has worked out about a session. It is brought up to date on use, and never during a replay."""

from dsh_ebb.domain.recall.changes import Change, FileChanges
from dsh_ebb.domain.recall.index import RecallIndex
from dsh_ebb.domain.recall.ranking import Chunks
from dsh_ebb.domain.recall.sources import Source, newest_first, sources_in


class Catalog:
    def __init__(self, index: RecallIndex, workspace: str) -> None:
        self.index = index
        self.workspace = workspace
        self._changes = FileChanges(index.results, workspace)
        self._sources: list[Source] = []
        self._nodes_seen = 0
        self._chunks = Chunks()
        self._not_chunked: list[Source] = []

    def sources(self) -> list[Source]:
        """Newest first."""
        if nodes := self.index.removed[self._nodes_seen :]:
            self._nodes_seen += len(nodes)
            new = list(sources_in(nodes))
            self._sources = sorted(self._sources + new, key=newest_first)
            # A pruned result says nothing that its original does not.
            self._not_chunked += [source for source in new if not source.node.first_logged]
        return self._sources

    def chunks(self) -> Chunks:
        """Of the sources as they were last asked for."""
        for source in self._not_chunked:
            self._chunks.add(source)
        self._not_chunked.clear()
        return self._chunks

    def change_since(self, source: Source) -> Change | None:
        return self._changes.since(source.result, source.call) if source.result and source.call else None
