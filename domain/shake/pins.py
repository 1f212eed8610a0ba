"""Pins: the turns and refs that the user wants kept. A pin takes effect as soon as it is logged."""

import re
from dataclasses import dataclass, replace
from typing import Literal, Self

from dsh_ebb.domain.base.errors import IllegalWriteError, RefusedError
from dsh_ebb.domain.base.records import Aggregate, Record
from dsh_ebb.domain.conversation.refs import ANY_REF, ref_in
from dsh_ebb.domain.conversation.stand_ins import originals_of
from dsh_ebb.domain.conversation.surface import Pin, Surface
from dsh_ebb.domain.recall.index import RecallIndex
from dsh_ebb.domain.recall.reading import find
from dsh_ebb.domain.shake.targets import SummarisedError, is_summarised, messages_behind

STREAM = "pins"
_TURN = re.compile(r"[Tt]?\s*([0-9]{1,9})")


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


class BadPinTargetError(RefusedError):
    pass


@dataclass
class NoSuchTurnError(RefusedError):
    name: str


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


def target_in(typed: str) -> str:
    """A turn or a ref in the one spelling that is logged."""
    if turn := _TURN.fullmatch(typed.strip()):
        return f"T{int(turn[1])}"
    if not ANY_REF.fullmatch(ref := ref_in(typed)):
        raise BadPinTargetError
    return ref


def pin_of(target: str, surface: Surface, index: RecallIndex) -> Pin:
    """The messages that a pin on this target would hold. It is refused unless a shake could reach them."""
    if turn := _TURN.fullmatch(target):
        appended = (node for node in surface.logged.values() if not node.absorbed)
        messages = list(originals_of(node for node in appended if node.turn == int(turn[1])))
        if not messages:
            raise NoSuchTurnError(target)
    else:
        messages = messages_behind(find(target, index))
    within_reach = [node for node in messages if node is not surface.head and not is_summarised(node)]
    if not within_reach:
        raise SummarisedError(target)
    return Pin(target, is_turn=bool(turn), messages=tuple(within_reach))
