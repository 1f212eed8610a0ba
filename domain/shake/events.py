"""The events of the shake aggregate. Its version is the host's seq."""

from typing import Literal

from pydantic import Field

from dsh_ebb.domain.log.records import Record
from dsh_ebb.domain.model import Frozen
from dsh_ebb.domain.shake import dsh_shake
from dsh_ebb.domain.shake.orders import Mode, Policy, Region, Trigger, Whole


class ShakeEvent(Frozen):
    # These come from the envelope. With no session id in the payload, a fork re-keys its prefix.
    originator_id: str = Field(default="", exclude=True)
    originator_version: int = Field(default=0, exclude=True)
    time: int = Field(default=0, exclude=True)


class ShakeRecord(ShakeEvent, Record):
    id: str


class Scheduled(ShakeRecord):
    name = "shake-scheduled"
    mode: Mode
    trigger: Trigger
    policy: Policy
    expected_tokens: int
    regions: tuple[Region, ...] = ()
    steps: tuple[Whole, ...] = ()
    collapsed: tuple[Whole, ...] = ()


class Started(ShakeRecord):
    name = "shake-started"


class Completed(ShakeRecord):
    name = "shake-completed"


class Failed(ShakeRecord):
    name = "shake-failed"
    cause: Literal["guard", "append"]


class Cancelled(ShakeRecord):
    name = "shake-cancelled"
    cause: Literal["user", "unsaved"]


class Forked(ShakeEvent):
    """Everything before this belongs to the parent session."""


class DshShakeWrote(ShakeEvent, dsh_shake.Control):
    pass


class Unreadable(ShakeEvent):
    """A record that is malformed or from a newer version."""


SHAKE_RECORDS = (Scheduled, Started, Completed, Failed, Cancelled)
