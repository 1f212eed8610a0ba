"""DSH's home as the API opens it."""

from pathlib import Path
from warnings import warn

from dsh_ebb.domain.base.errors import EbbWarning
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.views.warnings import superseded_logs


def open_home(path: str | Path | None, session: str | Path | None = None) -> Home:
    """Warns if the logs there, or those around `session`, may be out of date."""
    home = Home.locate(path)
    if database := home.superseding_database(session):
        warn(superseded_logs(database), EbbWarning, stacklevel=1)
    return home
