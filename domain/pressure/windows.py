"""Learning from an overflow that a model takes less than DSH believes."""

import re
from typing import Literal

from pydantic import PositiveInt

from dsh_ebb.domain.base.records import Record
from dsh_ebb.domain.pressure.meter import Gauge

_LEAST_BUDGET = 8000
"""No model that can run a coding agent takes less, so a smaller overflow has some other cause."""
_CLEARLY_LESS = 0.9
"""Closer to the budget than this, an overflow shows only that DSH's estimate ran low."""
# The ways in which providers state their limit.
_STATED = re.compile(
    r"(?:context[ _](?:length|window|size)|maximum|limit)[a-z ]{0,30}[(:]? ?"
    r"(?:\d+ \+ \d+ > )?(\d[\d,]{3,10})"
    r"|(\d{4,9}) maximum|length should be \[1, ?(\d{4,9})\]",
    re.IGNORECASE,
)


class BudgetLearned(Record):
    stream = "budgets"
    name = "budget-learned"
    v: Literal[2] = 2
    provider: str
    model: str
    tokens: PositiveInt


def lesson_of(message: str, gauge: Gauge, route: tuple[str, str]) -> BudgetLearned | None:
    """The limit that the provider states or else, since that much was too much, the size of the request."""
    found = _STATED.search(message[:2000])
    stated = int("".join(found.groups("")).replace(",", "")) if found else None
    if stated and gauge.window and stated >= gauge.window:
        return None
    tokens = min(gauge.used, stated or gauge.used)
    if tokens < _LEAST_BUDGET or (gauge.capacity and tokens > gauge.capacity * _CLEARLY_LESS):
        return None
    return BudgetLearned(provider=route[0], model=route[1], tokens=tokens)
