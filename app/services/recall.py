"""Reading and finding what has left the context."""

from dsh_ebb.domain.recall import reading
from dsh_ebb.domain.recall.reading import Page
from dsh_ebb.domain.recall.search import Hits
from dsh_ebb.domain.recall.search import search as search_index
from dsh_ebb.services.session import OpenSession


def read(session: OpenSession, ref: str) -> str:
    """The whole text behind a ref."""
    return reading.read(ref, session.state.recall)


def page(session: OpenSession, ref: str, offset: int, limit: int | None) -> Page:
    settings = session.settings
    limit = min(limit or settings.read_default_limit, settings.read_max_limit)
    return reading.page(ref, session.state.recall, offset, limit)


def search(session: OpenSession, query: str, limit: int, skip: int) -> Hits:
    return search_index(session.state.recall, query, limit, skip)
