"""Times as the audit exports them. Nothing here reads a clock."""

from datetime import UTC, datetime, timedelta

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MILLISECOND = timedelta(milliseconds=1)
_LATEST_MS = (datetime(9999, 1, 1, tzinfo=UTC) - EPOCH) // MILLISECOND


def within_the_calendar(epoch_ms: int) -> int:
    """A log may hold any number."""
    return min(max(epoch_ms, 0), _LATEST_MS)


def iso_time(epoch_ms: int) -> str:
    """In UTC and of fixed width, so that these sort as text."""
    moment = EPOCH + within_the_calendar(epoch_ms) * MILLISECOND
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
