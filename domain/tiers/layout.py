"""The layout of the surface: `system prompt | L3 | L2 | L1 | L0`.

L0 is the turns as they were said. Each higher tier holds blocks that summarise items of the tier below.
"""

from dataclasses import dataclass, field

from dsh_ebb.domain.conversation.nodes import Node

SUMMARY_TIERS = (3, 2, 1)
"""In the order in which the model reads them."""


@dataclass(slots=True)
class Turn:
    """What remains of a turn in L0."""

    tokens: int = 0
    messages: int = 0
    prompt: Node | None = None


@dataclass(slots=True)
class Tier:
    blocks: dict[Node, None] = field(default_factory=dict)
    """Oldest first."""
    tokens: int = 0
    size: int = 0


@dataclass(slots=True)
class Layout:
    tiers: dict[int, Tier] = field(default_factory=lambda: {tier: Tier() for tier in SUMMARY_TIERS})
    in_order: bool = True
    """Whether the blocks stand together at the front of the surface, with the highest tier first."""
    turns: dict[int, Turn] = field(default_factory=dict)
    """Oldest first."""
    wake_ups: set[int] = field(default_factory=set)
    """The turns that one of our reminders started, and in which the user did not speak."""

    changed_seq: int = -1
    """Where the blocks last changed."""
    compressed_turn: int = 0
    """The last turn in which `compress` wrote a block."""
    map_sent: bool = False
    """A map of the present blocks is on its way to the model."""
    map_seen: bool = False
    """The model had such a map when it last spoke."""
    refusals: dict[int, int] = field(default_factory=dict)
    """By turn: how often `compress` was refused since the blocks last changed."""

    @property
    def last_block(self) -> Node | None:
        tiers = (self.tiers[tier].blocks for tier in reversed(SUMMARY_TIERS))
        return next((next(reversed(blocks)) for blocks in tiers if blocks), None)


def tier_above(tier: int) -> int:
    """Where the summary of a tier's items goes."""
    return min(tier + 1, 3)
