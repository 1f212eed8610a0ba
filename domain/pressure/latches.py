"""What keeps reminders from repeating, and the records that it is built from."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal

from pydantic import Field

from dsh_ebb.domain.base.records import Record


class ReminderRecord(Record):
    stream = "reminders"
    v: Literal[1] = 1


class ReminderSent(ReminderRecord):
    """It counts once the message with this id reaches the surface, and not before."""

    name = "reminder"
    id: str
    wake: bool
    line: int | None = None
    """The line that was crossed."""
    growth: int | None = None
    quotas: dict[int, int] = Field(default_factory=dict)
    """The quota of each tier that exceeded it."""


class GrowthPassed(ReminderRecord):
    """The context grew enough for a reminder, but nothing could be compressed."""

    name = "growth-passed"


class Overflowed(ReminderRecord):
    name = "overflow"
    id: str


REMINDER_RECORDS = (ReminderSent, GrowthPassed, Overflowed)


class Pace(Enum):
    """How much growth the next reminder waits for."""

    FULL = auto()
    AFTER_PASSING = auto()
    AFTER_DECLINING = auto()


@dataclass(slots=True)
class Latches:
    on_its_way: ReminderSent | None = None
    line: int | None = None
    """The line that the model was told of, for as long as usage stays over it."""
    quotas: dict[int, int] = field(default_factory=dict)
    """Likewise for each tier."""
    baseline: int | None = None
    """The usage from which growth is counted."""
    pace: Pace = Pace.FULL
    awaiting_answer: bool = False
    woken: bool = False
    """A reminder started this turn, and the user has not spoken in it."""
    overflows: int = 0
    """How many turns in a row ended with an overflow."""
