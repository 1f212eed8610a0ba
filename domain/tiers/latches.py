"""What keeps reminders from repeating, and the records that it is folded from."""

from dataclasses import dataclass, field
from enum import StrEnum

from pydantic import Field

from dsh_ebb.domain.log.records import Record


class ReminderSent(Record):
    """It counts once the message with this id reaches the surface, and not before."""

    name = "reminder"
    id: str
    wake: bool
    line: int | None = None
    """The line that was crossed."""
    growth: int | None = None
    quotas: dict[int, int] = Field(default_factory=dict)
    """The quota of each zone that exceeded it, by tier."""


class GrowthPassed(Record):
    """The context grew enough for a reminder, but nothing could be compressed."""

    name = "growth-passed"


class Overflowed(Record):
    name = "overflow"
    id: str


LatchRecord = ReminderSent | GrowthPassed | Overflowed
LATCH_RECORDS: dict[str, type[LatchRecord]] = {
    kind.topic(): kind for kind in (ReminderSent, GrowthPassed, Overflowed)
}


class Pace(StrEnum):
    """Which growth threshold is in force."""

    FULL = "full"
    AFTER_PASSING = "after-passing"
    AFTER_DECLINING = "after-declining"


@dataclass(slots=True)
class Latches:
    sent: dict[str, tuple[int, ReminderSent]] = field(default_factory=dict)
    """Undelivered reminders by message id, each with the seq of its record."""
    line: int | None = None
    quotas: dict[int, int] = field(default_factory=dict)
    baseline: int | None = None
    pace: Pace = Pace.FULL
    awaiting_answer: bool = False
    woken: bool = False
    """This turn was started by a reminder, and the user has not spoken in it."""
    overflows: int = 0
    skipped: list[int] = field(default_factory=list)
    """The seqs of records that could not be read."""
