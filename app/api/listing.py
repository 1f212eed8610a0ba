"""The sessions in a home."""

from pathlib import Path

from dsh_ebb.api.failures import explain, explained
from dsh_ebb.api.home import open_home
from dsh_ebb.services.listing import SessionEntry, entries_in


@explained()
def list_sessions(home: str | Path | None = None) -> list[SessionEntry]:
    """Newest first. A log that cannot be read is listed with the reason."""
    return entries_in(open_home(home), explain)
