"""The layout of the surface: `system prompt | L3 | L2 | L1 | L0`, where L0 is verbatim turns."""

from dataclasses import dataclass, field

from dsh_ebb.domain.log.nodes import Node, total_size, total_tokens

TIERS = (3, 2, 1)


@dataclass(slots=True)
class Turn:
    """What remains of a turn in L0."""

    tokens: int = 0
    nodes: int = 0
    prompt: Node | None = None


@dataclass(slots=True)
class Zones:
    blocks: list[Node] = field(default_factory=list)
    """The blocks that stand in order at the front of the surface."""
    block_count: int = 0
    turns: dict[int, Turn] = field(default_factory=dict)
    wake_ups: set[int] = field(default_factory=set)
    """The turns that one of our reminders started, and in which the user did not speak."""

    changed_seq: int = -1
    compressed_turn: int = 0
    """The last turn in which `compress` wrote a block."""
    map_offered: bool = False
    """A map of the present blocks is on its way to the model."""
    licensed: bool = False
    """The model had seen such a map when it last spoke."""
    refusals: dict[int, int] = field(default_factory=dict)
    """By turn: how often `compress` was refused since the blocks last changed."""

    @property
    def in_order(self) -> bool:
        return len(self.blocks) == self.block_count

    def tier(self, tier: int) -> list[Node]:
        return [block for block in self.blocks if block.heading and block.heading.tier == tier]

    def size(self, tier: int) -> int:
        return total_size(self.tier(tier))

    def tokens(self, zone: int) -> int:
        return total_tokens(self.tier(zone)) if zone else sum(turn.tokens for turn in self.turns.values())
