"""What each operation did: when it ran, which turns it touched, and what kinds of content it took."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from dsh_ebb.domain.audit import AuditEntry
from dsh_ebb.domain.conversation.composition import Content, composition
from dsh_ebb.domain.conversation.nodes import Node, Origin, Role
from dsh_ebb.infra.replay import Replay


@dataclass(frozen=True)
class Effect:
    entry: AuditEntry
    turn: int
    """The turn in which it ended, or else began. Between turns, the one before."""
    replaced: list[Node]
    """Without our own notices, which leave along with whatever else does."""

    @property
    def turns(self) -> tuple[int, int] | None:
        """The first and the last that it touched."""
        if not self.replaced:
            return None
        firsts = (node.coverage.first_turn if node.coverage else node.turn for node in self.replaced)
        return min(firsts), max(node.turn for node in self.replaced)

    @property
    def contents(self) -> Counter[Content]:
        return +composition(self.replaced)

    def count(self, role: Role) -> int:
        return sum(node.role is role for node in self.replaced)


def effects(replay: Replay) -> list[Effect]:
    """Oldest first."""
    replaced: defaultdict[int, list[Node]] = defaultdict(list)
    for seq, operation in replay.operation_by_replacement.items():
        absorbed = replay.state.surface.logged[seq].absorbed
        replaced[operation.seq] += (node for node in absorbed if node.origin is not Origin.NOTICE)
    return [
        Effect(entry, replay.timeline.turn_at(entry.ended_seq or entry.seq), replaced[entry.seq])
        for entry in replay.operations
    ]
