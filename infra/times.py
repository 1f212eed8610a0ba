"""Times as people type them."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.base.times import EPOCH, MILLISECOND

Moment = str | datetime | timedelta
"""An age such as `7d`, an ISO 8601 date or time, or the same as objects. No zone means local time."""

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_AGE = re.compile(r"(\d+(?:\.\d+)?)([smhdw])")
_DATE_LENGTH = len("2027-01-31")


@dataclass
class NotATimeError(RefusedError):
    moment: Moment


def epoch_ms(moment: Moment, *, end_of_day: bool = False) -> int:
    """A date alone means its first millisecond or, with `end_of_day`, its last."""
    try:
        exact = _parse(moment.strip(), end_of_day) if isinstance(moment, str) else moment
        if isinstance(exact, timedelta):
            exact = datetime.now(UTC) - exact
        return (exact.astimezone(UTC) - EPOCH) // MILLISECOND
    except ValueError, OverflowError, OSError:
        raise NotATimeError(moment) from None


def _parse(text: str, end_of_day: bool) -> datetime | timedelta:
    if age := _AGE.fullmatch(text):
        return timedelta(**{_UNITS[age[2]]: float(age[1])})
    moment = datetime.fromisoformat(text)
    return moment + timedelta(days=1) - MILLISECOND if end_of_day and len(text) <= _DATE_LENGTH else moment
