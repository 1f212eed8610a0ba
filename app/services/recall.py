"""Reading and finding what has left the context and, if the user allows it, what other sessions said."""

from dataclasses import replace

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.conversation.refs import ref_in
from dsh_ebb.domain.recall import pages, reading
from dsh_ebb.domain.recall.catalog import Catalog, RemovedTexts
from dsh_ebb.domain.recall.hits import Hit, Hits
from dsh_ebb.domain.recall.index import Target
from dsh_ebb.domain.recall.pages import Page, Room
from dsh_ebb.domain.recall.search import Query
from dsh_ebb.domain.recall.search import search as search_in
from dsh_ebb.infra.replay import Replay
from dsh_ebb.services.session import OpenSession
lazy from dsh_ebb.services.workspace import Workspace


class OtherSessionsOffError(RefusedError):
    pass


class RefOfAnotherSessionError(reading.UnknownRefError):
    """A subagent asked for a ref that is not its own, and may not look elsewhere."""


def read(session: OpenSession, ref: str, lines: str = "") -> str:
    """The text behind a ref, however long, and whether or not it has left the context."""
    text = reading.text_of(reading.find_anywhere(ref_in(ref), session.state.recall, session.state.surface))
    return text[slice(*pages.range_of_lines(text, lines))]


def page(session: OpenSession, ref: str, offset: int, lines: str, limit: int | None) -> Page:
    settings, budget = session.settings, session.this_step().gauge.budget
    limit = min(limit or settings.read_default_limit, settings.read_max_limit)
    return _page(
        session, ref_in(ref), offset, lines, limit, Room(budget and budget // 10, session.facts.spill_tokens)
    )


def page_for_a_person(session: OpenSession, ref: str, offset: int, limit: int) -> Page:
    """It never enters the context, so neither the settings nor the budget make it smaller."""
    return _page(session, ref_in(ref), offset, "", limit, Room(None, limit))


def search(session: OpenSession, query: Query) -> Hits:
    return search_in([RemovedTexts(session.state.catalog, query.filters)], query)


def search_workspace(session: OpenSession, query: Query) -> Hits:
    if session.settings.recall != "workspace":
        raise OtherSessionsOffError
    if query.filters.ref.strip():
        return _search_inside(session, ref_in(query.filters.ref), query)
    if not (workspace := _workspace_of(session)):
        return search(session, query)
    found = workspace.search(RemovedTexts(session.state.catalog, query.filters), query)
    session.needs_indexing = workspace.needs_indexing
    return found


def _search_inside(session: OpenSession, ref: str, query: Query) -> Hits:
    """Another session's text may still be in its context, where that session's own search would not look."""
    replay, target = _find(session, ref)
    if replay is session.replay:
        return search(session, query)
    state = replay.state
    said = replace(state.recall, targets={ref: target}, removed=[*state.recall.removed, *state.surface])
    found = search_in([RemovedTexts(Catalog(said, state.surface.workspace), query.filters)], query)

    def credited(hits: list[Hit]) -> list[Hit]:
        return [hit.model_copy(update={"session": replay.header.id}) for hit in hits]

    return found.model_copy(update={"hits": credited(found.hits), "related": credited(found.related)})


def _page(session: OpenSession, ref: str, offset: int, lines: str, limit: int, room: Room) -> Page:
    replay, target = _find(session, ref)
    found = pages.page(replay.state.catalog, ref, target, offset, lines, limit, room)
    return found if replay is session.replay else found.model_copy(update={"session": replay.header.id})


def _find(session: OpenSession, ref: str) -> tuple[Replay, Target]:
    try:
        return session.replay, reading.find(ref, session.state.recall)
    except reading.UnknownRefError:
        header, workspace = session.replay.header, _workspace_of(session)
        if found := workspace and workspace.find(ref, header.parent_session):
            return found
        if header.is_subagent and session.settings.recall != "workspace":
            raise RefOfAnotherSessionError(ref) from None
        raise


def _workspace_of(session: OpenSession) -> Workspace | None:
    header, sessions_folder = session.replay.header, session.facts.sessions_folder
    if session.settings.recall != "workspace" or not header.cwd or not sessions_folder:
        return None
    return Workspace(sessions_folder, header.cwd, header.id)
