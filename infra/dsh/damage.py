"""What was left out of a damaged log, so that the reader can be told."""

from dataclasses import dataclass, field
from pathlib import Path

from dsh_ebb.domain.base.errors import EbbError, UnreadableLogError
from dsh_ebb.infra.dsh.log_faults import BadLogError, LogFault

MAX_FAULTS = 100_000
"""A file with more is hardly a log, and would take long to pick through."""


@dataclass
class Damage:
    """A log can be read more than once, so noting a thing again changes nothing."""

    faults: dict[str, UnreadableLogError] = field(default_factory=dict)
    """In the order in which they were met."""
    lost: set[int] = field(default_factory=set)
    """The seqs of the events that are missing or unusable."""
    has_lost_end: bool = False
    """There is damage after the last sound event, so an unknown number of later ones may be lost."""

    def __bool__(self) -> bool:
        return bool(self.faults)

    def note(self, fault: UnreadableLogError) -> None:
        self.faults.setdefault(repr(fault), fault.with_traceback(None))
        if len(self.faults) > MAX_FAULTS:
            raise BadLogError(LogFault.TOO_DAMAGED)

    @property
    def gaps(self) -> list[tuple[int, int]]:
        """The first and last seq of each run of lost events."""
        firsts = sorted(seq for seq in self.lost if seq - 1 not in self.lost)
        lasts = sorted(seq for seq in self.lost if seq + 1 not in self.lost)
        return list(zip(firsts, lasts, strict=True))


@dataclass
class PartlyReadError(EbbError):
    """It is worded as a warning beside a result, and never raised."""

    path: Path
    damage: Damage
