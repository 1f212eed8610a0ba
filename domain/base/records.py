"""Records and aggregates: the facts that we add to the log ourselves, and the state that they build.

A record never reaches the model, and no record is needed to read removed text back.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from pydantic import Field

from dsh_ebb.domain.base.errors import IllegalWriteError
from dsh_ebb.domain.base.frozen import Frozen


class Record(Frozen):
    name: ClassVar[str]
    stream: ClassVar[str]
    """Records of one stream build one aggregate."""

    # The store fills these in from the record's place in the log. A record holds no session id,
    # so the copies in a fork belong to the fork.
    originator_id: str = Field(default="", exclude=True)
    originator_version: int = Field(default=0, exclude=True)
    time: int = Field(default=0, exclude=True)


class Forked(Record):
    """Everything before this happened in the parent session. It is part of every stream."""

    name = "forked"


class Unreadable(Record):
    """Stands for a record that is malformed or from a newer version."""


@dataclass(frozen=True)
class Aggregate:
    stream: ClassVar[str]

    id: str = ""
    version: int = -1
    """The seq of its last record."""
    skipped: tuple[int, ...] = ()
    """The seqs of logged records that it could not accept."""

    def after(self, record: Record) -> Self:
        """The aggregate once this record is logged. Raises `IllegalWriteError` if it may not come next."""
        raise NotImplementedError

    @classmethod
    def fold(cls, start: Self | None, records: Iterable[Record]) -> Self:
        """A log cannot be corrected, so replay skips a record that writing would have refused."""
        state = start or cls()
        for record in records:
            seq = record.originator_version
            try:
                state = state.after(record)
            except IllegalWriteError:
                state = replace(state, skipped=(*state.skipped, seq))
            state = replace(state, id=record.originator_id, version=seq)
        return state
