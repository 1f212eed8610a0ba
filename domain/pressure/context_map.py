"""The map, as data: what fills the context, tier by tier, and what `compress` accepts."""

from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.base.text import one_line
from dsh_ebb.domain.conversation.nodes import Node, digest_of_span, total_tokens
from dsh_ebb.domain.conversation.refs import ref_of
from dsh_ebb.domain.conversation.stand_ins import summarised_by
from dsh_ebb.domain.pressure.meter import Gauge
from dsh_ebb.domain.pressure.outlook import Outlook
from dsh_ebb.domain.tiers.layout import SUMMARY_TIERS, tier_above
from dsh_ebb.domain.tiers.offers import Obstacle, anchor_of, turn_range

_OPENING_WORDS = 40


class BlockEntry(Frozen):
    index: int
    turns: str
    tokens: int
    title: str
    ref: str
    foreign: bool


class TurnEntry(Frozen):
    turn: int
    tokens: int
    comes_back: int
    """How many of those tokens DSH would send again after a summary."""
    opening: str


class TierEntry(Frozen):
    level: int
    tokens: int
    quota: int | None
    quota_used: float | None
    """As a share. Quotas are held against a closer estimate than `tokens`."""
    summary_cap: int
    """For a summary *of* this tier."""
    blocks: list[BlockEntry]
    to: tuple[str, ...]
    obstacle: Obstacle | None


class ContextMap(Frozen):
    """The fixed tokens, the unestimated ones and those of each tier add up to the usage."""

    usage: Gauge
    host_tokens: int
    """Of the messages alone."""
    fixed_tokens: int
    """Of the system prompt and the tool definitions."""
    unestimated_tokens: int
    """What the provider counted beyond DSH's estimate."""
    prunes_through: int | None
    """The last turn whose large outputs `compress` would also remove."""
    title_cap: int
    zones: list[TierEntry]
    turns: list[TurnEntry]
    obstacle: Obstacle | None


def context_map(outlook: Outlook, most_blocks: int | None = None) -> ContextMap:
    """`most_blocks` lists only so many of each tier's blocks, spread evenly, with their `to` values."""
    surface, offers = outlook.surface, outlook.offers
    standing = [node for node in surface.standing.values() if node.on_surface]
    turns = [
        TurnEntry(
            turn=number,
            tokens=turn.tokens,
            comes_back=total_tokens(node for node in standing if node.turn == number),
            opening=one_line(turn.prompt.words, _OPENING_WORDS) if turn.prompt else "",
        )
        for number, turn in outlook.layout.turns.items()
    ]
    tiers = [_tier(level, outlook, most_blocks) for level in (*SUMMARY_TIERS, 0)]
    prunes = outlook.settings.prune_first and offers.open_tiers and turns and turns[0].turn <= offers.cutoff
    return ContextMap(
        usage=outlook.gauge,
        host_tokens=surface.tokens,
        fixed_tokens=outlook.meter.tool_tokens + surface.tokens - sum(tier.tokens for tier in tiers),
        unestimated_tokens=outlook.meter.unestimated,
        prunes_through=offers.cutoff if prunes else None,
        title_cap=outlook.settings.title.max_tokens,
        zones=tiers,
        turns=turns,
        obstacle=offers.obstacle,
    )


def spread(count: int, most: int | None) -> list[int]:
    """At most so many indexes into a list: both ends, and an even spread between them."""
    if most is None or count <= most:
        return list(range(count))
    return [n * (count - 1) // (most - 1) for n in range(most)]


def _tier(level: int, outlook: Outlook, most_blocks: int | None) -> TierEntry:
    tier, offer = outlook.layout.tiers.get(level), outlook.offers.by_tier[level]
    quota, blocks = (outlook.quota_of(level), list(tier.blocks)) if tier else (None, [])
    ends = (offer.ends[index] for index in spread(len(offer.ends), most_blocks if tier else None))
    return TierEntry(
        level=level,
        tokens=tier.tokens if tier else sum(turn.tokens for turn in outlook.layout.turns.values()),
        quota=quota,
        quota_used=tier.size / quota if tier and quota else None,
        summary_cap=outlook.settings.segment.of(tier_above(level)),
        blocks=[entry for i in spread(len(blocks), most_blocks) if (entry := _block(i + 1, blocks[i]))],
        to=tuple(anchor_of(level, end) for end in ends),
        obstacle=offer.obstacle,
    )


def _block(index: int, block: Node) -> BlockEntry | None:
    if not block.heading or not block.coverage:
        return None
    return BlockEntry(
        index=index,
        turns=turn_range(block.coverage),
        tokens=block.tokens,
        title=one_line(block.heading.title, 120),
        ref=ref_of(digest_of_span(summarised_by(block))),
        foreign=block.heading.foreign,
    )
