"""One search of many sessions."""

from pathlib import Path
from warnings import warn

from dsh_ebb.api.failures import explain, explained
from dsh_ebb.api.home import open_home
from dsh_ebb.domain.base.errors import EbbWarning
from dsh_ebb.domain.recall.filters import Filters
from dsh_ebb.domain.recall.hits import Hits
from dsh_ebb.domain.recall.search import Query
from dsh_ebb.infra.dsh.home import NoHomeError
from dsh_ebb.services.all_sessions import search_home
from dsh_ebb.services.audit import Progress, inside
from dsh_ebb.views.recall import with_hint
from dsh_ebb.views.terminal.audit import skipped_log
from dsh_ebb.views.warnings import partly_searched


@explained()
def search_sessions(
    query: str,
    *,
    home: str | Path | None = None,
    workspace: str | Path | None = None,
    regex: bool = False,
    source: str = "",
    turns: str | int = "",
    limit: int | None = None,
    skip: int = 0,
    progress: Progress = iter,
) -> Hits:
    """Search all that was said in every session, or in those in `workspace` or below it.

    It first brings the index up to date, which copies conversation text into the user's cache folder.
    A log that cannot be read is skipped with an `EbbWarning`, and a damaged one gives one too.
    """
    asked, place = Query(query, regex, Filters(source, str(turns)), limit, skip), open_home(home)
    if not place.exists:
        raise NoHomeError(place.path)
    is_inside = inside(workspace)
    found = search_home(place, lambda session: is_inside(session.workspace), asked, progress, explain)
    for problem in found.unreadable.values():
        warn(skipped_log(problem), EbbWarning, stacklevel=3)
    for log in found.damaged:
        warn(partly_searched(log), EbbWarning, stacklevel=3)
    return with_hint(found.hits, asked, across_sessions=True)
