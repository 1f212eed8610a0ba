"""Reading and finding what has left the context."""

from dsh_ebb.domain.conversation.refs import ref_in
from dsh_ebb.domain.recall import pages, reading
from dsh_ebb.domain.recall.hits import Hits
from dsh_ebb.domain.recall.pages import Page, Room
from dsh_ebb.domain.recall.search import Query
from dsh_ebb.domain.recall.search import search as search_catalog
from dsh_ebb.services.session import OpenSession


def read(session: OpenSession, ref: str, lines: str = "") -> str:
    """The text behind a ref, however long."""
    text = reading.text_of(reading.find(ref_in(ref), session.state.recall))
    return text[slice(*pages.range_of_lines(text, lines))]


def page(session: OpenSession, ref: str, offset: int, lines: str, limit: int | None) -> Page:
    settings, budget = session.settings, session.this_step().gauge.budget
    limit = min(limit or settings.read_default_limit, settings.read_max_limit)
    room = Room(budget and budget // 10, session.facts.spill_tokens)
    return pages.page(session.state.catalog, ref, offset, lines, limit, room)


def page_for_a_person(session: OpenSession, ref: str, offset: int, limit: int) -> Page:
    """It never enters the context, so neither the settings nor the budget make it smaller."""
    return pages.page(session.state.catalog, ref, offset, "", limit, Room(None, limit))


def search(session: OpenSession, query: Query) -> Hits:
    return search_catalog(session.state.catalog, query)
