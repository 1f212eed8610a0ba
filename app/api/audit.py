"""What left the context, in one session or in all."""

from collections.abc import Iterable
from pathlib import Path

from dsh_ebb.api.damage import warn_of_damage
from dsh_ebb.api.failures import explain, explained
from dsh_ebb.api.home import open_home
from dsh_ebb.infra.times import Moment
from dsh_ebb.services.audit import Audit, Progress, audit_home, audit_log, matcher


@explained()
def audit_sessions(
    session: str | Path | None = None,
    *,
    home: str | Path | None = None,
    workspace: str | Path | None = None,
    since: Moment | None = None,
    until: Moment | None = None,
    kind: str | Iterable[str] = (),
    status: str | Iterable[str] = (),
    actor: str | Iterable[str] = (),
    progress: Progress = iter,
) -> Audit:
    """The operations that pass every filter, in one session or else in the whole home.

    Across sessions, an operation that forks share counts once and an unreadable log is skipped.
    One session is read directly, lists all that it inherited, and raises `EbbError` if unreadable.
    """
    matches = matcher(workspace, since, until, kind, status, actor)
    place = open_home(home, session)
    if session is None:
        audit = audit_home(place, matches, progress, explain)
    else:
        audit = audit_log(place.find(session), matches)
    for log, damage in audit.damaged.items():
        warn_of_damage(log, damage)
    return audit
