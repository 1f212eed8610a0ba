"""The map, as data: usage, zones, blocks, turns and the legal `to` values."""

from dsh_ebb.domain.log.digests import ref_of
from dsh_ebb.domain.log.nodes import digest_of_span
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
    opening: str


class Zone(Frozen):
    """Its `tokens` are sizes: the closer estimate, not the host's."""

    level: int
    tokens: int
    quota: int | None
    summary_cap: int
    """For a summary *of* this zone."""
    blocks: list[BlockEntry]
    to: tuple[str, ...]
    obstacle: Obstacle | None


class ContextMap(Frozen):
    usage: Gauge
    host_tokens: int
    title_cap: int
    zones: list[Zone]
    turns: list[TurnEntry]
    obstacle: Obstacle | None


def survey(offers: Offers) -> ContextMap:
    turns = []
    for number, turn in sorted(offers.state.zones.turns.items()):
        opening = one_line(turn.prompt.words, _OPENING_WORDS) if turn.prompt else ""
        turns.append(TurnEntry(turn=number, tokens=turn.size, opening=opening))
    return ContextMap(
        usage=offers.gauge,
        host_tokens=offers.state.surface.tokens,
        title_cap=offers.settings.title.max_tokens,
        zones=[_zone(level, offers) for level in (*TIERS, 0)],
        turns=turns,
        obstacle=offers.obstacle,
    )


def _zone(level: int, offers: Offers) -> Zone:
    zones = offers.state.zones
    return Zone(
        level=level,
        tokens=zones.size(level),
        quota=quota_of(level, offers) if level else None,
        summary_cap=offers.settings.segment.of(tier_from(level)),
        blocks=[
            BlockEntry(
                index=index,
                turns=turn_range(block.coverage),
                tokens=block.size,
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
