"""What the context holds now: bars by kind and by tier, and a list of its blocks and turns."""

from collections.abc import Iterator
from dataclasses import dataclass

from dsh_ebb.domain.conversation.composition import Content
from dsh_ebb.services.report import Facts, Words
from dsh_ebb.views.report.labels import content_label, counted, short

_MOST_LISTED = 100
"""Only the newest this many blocks of each tier are listed, and as many verbatim turns."""


@dataclass(frozen=True)
class Bar:
    label: str
    colour: str
    """A class in `report.css`."""
    share: float
    figure: str


@dataclass(frozen=True)
class Item:
    """A block, or a verbatim turn."""

    tier: int
    turns: str
    tokens: int
    ref: str
    words: str


@dataclass(frozen=True)
class Listing:
    caption: str
    items: list[Item]


def content_bars(facts: Facts) -> Iterator[Bar]:
    held = +facts.timeline.held
    largest = max(held.values(), default=1)
    for content in reversed(Content):
        if content in held:
            yield Bar(content_label(content), content, held[content] / largest, f"{held[content]:,}")


def tier_bars(facts: Facts) -> Iterator[Bar]:
    today, usage = facts.map, facts.map.usage
    whole = max(usage.budget or usage.used, 1)
    yield Bar("Prompt and tools", Content.SYSTEM, today.fixed_tokens / whole, short(today.fixed_tokens))
    for tier in today.zones:
        holds = counted(len(tier.blocks), "block") if tier.level else counted(len(today.turns), "turn")
        figure = short(tier.tokens) + (f", {tier.quota_used:.0%} of quota" if tier.quota_used else "")
        share = tier.tokens / whole if tier.quota_used is None else tier.quota_used
        yield Bar(f"L{tier.level} · {holds}", f"l{tier.level}", share, figure)
    if beyond := today.unestimated_tokens:
        yield Bar(content_label(Content.UNESTIMATED), Content.UNESTIMATED, beyond / whole, short(beyond))
    if usage.budget:
        yield Bar("Next request", "used", usage.used / whole, f"{short(usage.used)} of {short(whole)}")


def listed(facts: Facts) -> Listing:
    words, today = facts.words or Words(), facts.map
    items = [
        Item(tier.level, block.turns, block.tokens, block.ref, words.block_titles.get(block.ref, ""))
        for tier in today.zones
        for block in tier.blocks[-_MOST_LISTED:]
    ]
    items += [
        Item(0, f"T{turn.turn}", turn.tokens, "", words.openings.get(turn.turn, ""))
        for turn in today.turns[-_MOST_LISTED:]
    ]
    blocks = sum(len(tier.blocks) for tier in today.zones)
    caption = f"{counted(blocks, 'block')} and {counted(len(today.turns), 'verbatim turn')}"
    if len(items) < blocks + len(today.turns):
        caption += f" (the newest {_MOST_LISTED} of each tier)"
    return Listing(caption, items)
