"""The map, as data: usage, zones, blocks, turns and the legal `to` values."""

from dsh_ebb.domain.log.digests import ref_of
from dsh_ebb.domain.log.nodes import digest_of_span, total_tokens
from dsh_ebb.domain.model import Frozen
from dsh_ebb.domain.pressure import Gauge
from dsh_ebb.domain.text import one_line
from dsh_ebb.domain.tiers.blocks import turn_range
from dsh_ebb.domain.tiers.offers import Obstacle, Offers, tier_from
from dsh_ebb.domain.tiers.reminders import quota_of
from dsh_ebb.domain.tiers.zones import TIERS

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
    """How many of them DSH would send again after a summary."""
    opening: str


class Zone(Frozen):
    level: int
    tokens: int
    quota: int | None
    quota_used: float | None
    """As a share. Quotas are held against a closer estimate than `tokens`."""
    summary_cap: int
    """For a summary *of* this zone."""
    blocks: list[BlockEntry]
    to: tuple[str, ...]
    obstacle: Obstacle | None


class ContextMap(Frozen):
    usage: Gauge
    host_tokens: int
    fixed_tokens: int
    """The system prompt and the tool definitions."""
    unestimated_tokens: int
    """What the provider counted beyond DSH's estimate. With the rest, it adds up to the usage."""
    prunes_through: int | None
    """The last turn whose large outputs `compress` would also remove."""
    title_cap: int
    zones: list[Zone]
    turns: list[TurnEntry]
    obstacle: Obstacle | None


def survey(offers: Offers) -> ContextMap:
    state, turns = offers.state, []
    for number, turn in sorted(state.zones.turns.items()):
        opening = one_line(turn.prompt.words, _OPENING_WORDS) if turn.prompt else ""
        back = total_tokens(
            node for node in state.surface.standing.values() if node.turn == number and node.on_surface
        )
        turns.append(TurnEntry(turn=number, tokens=turn.tokens, comes_back=back, opening=opening))
    zones = [_zone(level, offers) for level in (*TIERS, 0)]
    prunes = (
        offers.settings.prune_first
        and offers.open_zones
        and offers.cutoff >= min(state.zones.turns, default=offers.turn)
    )
    return ContextMap(
        usage=offers.gauge,
        host_tokens=state.surface.tokens,
        fixed_tokens=state.pressure.tool_tokens + state.surface.tokens - sum(zone.tokens for zone in zones),
        unestimated_tokens=state.pressure.underestimate,
        prunes_through=offers.cutoff if prunes else None,
        title_cap=offers.settings.title.max_tokens,
        zones=zones,
        turns=turns,
        obstacle=offers.obstacle,
    )


def _zone(level: int, offers: Offers) -> Zone:
    zones, quota = offers.state.zones, quota_of(level, offers) if level else None
    return Zone(
        level=level,
        tokens=zones.tokens(level),
        quota=quota,
        quota_used=zones.size(level) / quota if quota else None,
        summary_cap=offers.settings.segment.of(tier_from(level)),
        blocks=[
            BlockEntry(
                index=index,
                turns=turn_range(block.coverage),
                tokens=block.tokens,
                title=one_line(block.heading.title, 120),
                ref=ref_of(digest_of_span(block.absorbed)),
                foreign=block.heading.foreign,
            )
            for index, block in enumerate(zones.tier(level), 1)
            if block.heading and block.coverage
        ],
        to=offers.by_zone[level].anchors,
        obstacle=offers.by_zone[level].obstacle,
    )
