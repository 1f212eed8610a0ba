"""What input has cost, and what it would have cost under each `auto` mode."""

import math
from pathlib import Path
from typing import NoReturn

from dsh_ebb.api.damage import warn_of_damage
from dsh_ebb.api.failures import explain, explained
from dsh_ebb.api.home import open_home
from dsh_ebb.api.profile_settings import profile_settings
from dsh_ebb.domain.settings import Settings
from dsh_ebb.infra.dsh.home import NoHomeError
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.services.cost import BadCostOptionError, Cost, cost_of


@explained()
def estimate_cost(
    session: str | Path | None = None,
    *,
    home: str | Path | None = None,
    profile: str | None = None,
    ratio: float | None = None,
    window: int | None = None,
) -> Cost:
    """For one session, or else for the whole home, where an unreadable log is skipped.

    The settings are those of `profile`, else the defaults. `ratio` takes the place of `cachePriceRatio`, and
    `window` that of the logged window.
    """
    place = open_home(home, session)
    settings = profile_settings(place, profile) if profile else Settings()
    if ratio is not None:
        if not 1 <= ratio < math.inf:
            raise BadCostOptionError("ratio", 1)
        settings = settings.for_all_models(cache_price_ratio=ratio)
    if session is None and not place.exists:
        raise NoHomeError(place.path)
    logs = list(map(LogFile, place.logs() if session is None else [place.find(session)]))
    cost = cost_of(logs, settings, window, explain if session is None else _raise)
    skipped = {log["path"] for log in cost.unreadable}
    for log in logs:
        if str(log.path) not in skipped:
            warn_of_damage(log.path, log.damage)
    return cost


def _raise(error: Exception) -> NoReturn:
    raise error
