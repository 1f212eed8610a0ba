"""Times as people type them and as the audit exports them."""

import re
from datetime import UTC, datetime, timedelta

from dsh_ebb.domain.errors import RefusedError

Moment = str | datetime | timedelta
"""An age such as `7d`, an ISO 8601 date or time, or the same as objects. No zone means local time."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_LATEST_MS = (datetime(9999, 1, 1, tzinfo=UTC) - _EPOCH) // _MILLISECOND
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_AGE = re.compile(r"(\d+(?:\.\d+)?)([smhdw])")
_DATE_LENGTH = len("2027-01-31")


def iso_time(epoch_ms: int) -> str:
    """In UTC and of fixed width, so that these sort as text."""
    moment = _EPOCH + min(max(epoch_ms, 0), _LATEST_MS) * _MILLISECOND
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def epoch_ms(moment: Moment, *, end_of_day: bool = False) -> int:
    """A date alone means its first millisecond or, with `end_of_day`, its last."""
    try:
        exact = _parse(moment.strip(), end_of_day) if isinstance(moment, str) else moment
        if isinstance(exact, timedelta):
            exact = datetime.now(UTC) - exact
        return (exact.astimezone(UTC) - _EPOCH) // _MILLISECOND
    except (ValueError, OverflowError, OSError):
        raise RefusedError(
            f"{moment!r:.40} is not a time; give an age such as 12h or 7d, or a date such as 2027-01-31."
        ) from None


def _parse(text: str, end_of_day: bool) -> datetime | timedelta:
    if age := _AGE.fullmatch(text):
        return timedelta(**{_UNITS[age[2]]: float(age[1])})
    moment = datetime.fromisoformat(text)
    return moment + timedelta(days=1) - _MILLISECOND if end_of_day and len(text) <= _DATE_LENGTH else moment
