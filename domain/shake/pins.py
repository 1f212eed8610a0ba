"""Pins: the turns and refs that the user wants kept. A pin takes effect as soon as it is logged."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from dsh_ebb.domain.base.errors import IllegalWriteError, RefusedError
from dsh_ebb.domain.base.records import Aggregate, Record
from dsh_ebb.domain.conversation.surface import Pin, Surface
from dsh_ebb.domain.recall.index import RecallIndex
from dsh_ebb.domain.shake.targets import TURN, messages_named

STREAM = "pins"


class PinRecord(Record):
    stream = STREAM
    v: Literal[2] = 2
    id: str
    target: str
    """A turn, such as `T12`, or a ref."""


class Pinned(PinRecord):
    name = "pinned"


class Unpinned(PinRecord):
    name = "unpinned"


PIN_RECORDS = (Pinned, Unpinned)


@dataclass
class AlreadyPinnedError(RefusedError):
    name: str


@dataclass
class NotPinnedError(RefusedError):
    name: str


@dataclass(frozen=True)
class Pins(Aggregate):
    stream = STREAM

    targets: frozenset[str] = frozenset()
    changes: tuple[PinRecord, ...] = ()

    def pin(self, change_id: str, target: str) -> Pinned:
        if target in self.targets:
            raise AlreadyPinnedError(target)
        return Pinned(id=change_id, target=target)

    def unpin(self, change_id: str, target: str) -> Unpinned:
        if target not in self.targets:
            raise NotPinnedError(target)
        return Unpinned(id=change_id, target=target)

    def after(self, record: Record) -> Self:
        if not isinstance(record, PinRecord):
            return self  # A fork keeps its parent's pins.
        if (record.target in self.targets) == isinstance(record, Pinned):
            raise IllegalWriteError(f"{record.name} does not follow from the records before it")
        return replace(self, targets=self.targets ^ {record.target}, changes=(*self.changes, record))


def pin_of(target: str, surface: Surface, index: RecallIndex) -> Pin:
    messages = messages_named(target, surface, index)
    return Pin(target, is_turn=bool(TURN.fullmatch(target)), messages=tuple(messages))
