"""Follows a log row by row, and says where DSH's own reader would refuse it."""

from collections.abc import Iterator

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.conversation.surface import Position, Surface
from dsh_ebb.infra.dsh.reopening.assumed import ASSUMED
from dsh_ebb.infra.dsh.reopening.calls import Calls, NestedCalls
from dsh_ebb.infra.dsh.reopening.envelope import fault_of_placement
from dsh_ebb.infra.dsh.reopening.lineage import Lineage
from dsh_ebb.infra.dsh.reopening.queues import Queues
from dsh_ebb.infra.dsh.reopening.references import (
    AddedTools,
    Commands,
    Titles,
    TransactionCommands,
    fault_of_offload,
)
from dsh_ebb.infra.dsh.reopening.required import REQUIRED
from dsh_ebb.infra.dsh.reopening.turns import Retries, fault_of_position
from dsh_ebb.infra.dsh.rows import Header


class Reader:
    """The caller moves `position` and `surface` on after each row. Rows must fit `Envelope`."""

    def __init__(self, header: Header, position: Position, surface: Surface) -> None:
        self._at, self._surface = position, surface
        self._lineage = Lineage(header)
        self._trackers = (
            Calls().admit,
            NestedCalls().admit,
            Retries().admit,
            Queues().admit,
            Commands().admit,
            Titles().admit,
            AddedTools().admit,
            TransactionCommands().admit,
            self._lineage.admit,
        )
        self._crossing: tuple[int, str] | None = None
        """A turn boundary inside a transaction, which is forgiven if a restart abandons the transaction."""

    def refusal(self, row: Json) -> str | None:
        shape = REQUIRED.get(row["type"])
        if fault := fault_of_placement(row) or (shape.fault_in(row["data"]) if shape else None):
            return fault
        # Every tracker sees the row, so that one fault does not make the later rows look wrong.
        faults = [
            fault_of_position(row, self._at),
            fault_of_offload(row, self._surface),
            self._watch_transaction(row),
            *(admit(row) for admit in self._trackers),
        ]
        return next(filter(None, faults), None)

    def conclude(self) -> Iterator[tuple[int, str]]:
        """The faults that can be judged only once the whole log is read, each with its seq."""
        yield from self._lineage.conclude()
        if self._crossing:
            yield self._crossing

    def _watch_transaction(self, row: Json) -> str | None:
        match row["type"]:
            case "turn/start" | "turn/end" if self._at.summary and not self._crossing:
                self._crossing = row["seq"], "a turn crosses an open transaction"
            case "session/end-seed":
                self._crossing = None
            case "compaction/end" if self._crossing:
                self._crossing = None
                return "a turn has crossed the transaction"
        return None


def oddity(row: Json) -> str | None:
    """What is wrong with a value that DSH uses without checking it."""
    shape = ASSUMED.get(row["type"])
    return shape.fault_in(row["data"]) if shape else None
