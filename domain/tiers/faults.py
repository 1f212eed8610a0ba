"""What can be wrong with a `compress` call. Where a fault has a `tier`, it is that of the key at fault."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal


class CallFault(Enum):
    UNAVAILABLE = auto()
    SEVERAL_CALLS = auto()
    MAP_NOT_SEEN = auto()
    NO_KEY = auto()


@dataclass(frozen=True)
class MissingKey:
    """A higher tier is compressed only along with each lower one on offer, so that the cache breaks once."""

    tier: int


@dataclass(frozen=True)
class BadEnd:
    tier: int
    given: str
    offered: Sequence[int]


@dataclass(frozen=True)
class BadLength:
    """A text is too long, or blank. A blank one has size 0."""

    tier: int
    text: Literal["title", "summary"]
    size: int
    limit: int


@dataclass(frozen=True)
class UnpairedCalls:
    tier: int


@dataclass(frozen=True)
class NoSaving:
    tier: int
    block_size: int
    span_size: int
    room: int


Fault = CallFault | MissingKey | BadEnd | BadLength | UnpairedCalls | NoSaving
