"""The map as it stands: what the context is made of, its zones, and their blocks and turns."""

from collections.abc import Iterator

from dsh_ebb.domain.conversation.composition import Content
from dsh_ebb.domain.pressure.context_map import TierEntry
from dsh_ebb.services.report import Facts, Words
from dsh_ebb.views.report.labels import CONTENTS, counted, short
from dsh_ebb.views.report.markup import Markup, row, table, tag

_LISTED = 100
"""Blocks of a tier, or verbatim turns: the newest."""


def contents(facts: Facts) -> Markup:
    held = +facts.timeline.held
    largest = max(held.values(), default=1)
    bars = (
        _bar(CONTENTS[content], content, held[content] / largest, f"{held[content]:,}")
        for content in reversed(Content)
        if content in held
    )
    return tag("div.bars", *bars)


def zones(facts: Facts) -> Markup:
    return tag("div.bars.zones", *_zone_bars(facts))


def listing(facts: Facts) -> Markup:
    words, today = facts.words or Words(), facts.map
    rows = [
        row(
            f"L{zone.level}",
            block.turns,
            block.tokens,
            tag("code", block.ref),
            words.block_titles.get(block.ref, ""),
        )
        for zone in today.zones
        for block in zone.blocks[-_LISTED:]
    ]
    rows += [
        row("L0", f"T{turn.turn}", turn.tokens, "", words.openings.get(turn.turn, ""))
        for turn in today.turns[-_LISTED:]
    ]
    blocks = sum(len(zone.blocks) for zone in today.zones)
    summary = f"{counted(blocks, 'block')} and {counted(len(today.turns), 'verbatim turn')}"
    if len(rows) < blocks + len(today.turns):
        summary += f" (the newest {_LISTED} of each zone)"
    headings = "Zone", "Turns", "Tokens", "Ref", "Title or opening words" if facts.words else ""
    return tag(
        "details",
        tag("summary", summary),
        table("map", headings, rows),
        **{"open": ""} if facts.words else {},
    )


def _zone_bars(facts: Facts) -> Iterator[Markup]:
    usage = facts.map.usage
    whole = max(usage.budget or usage.used, 1)
    yield _bar("Prompt and tools", "system", facts.map.fixed_tokens / whole, short(facts.map.fixed_tokens))
    for zone in facts.map.zones:
        figure = short(zone.tokens) + (f", {zone.quota_used:.0%} of quota" if zone.quota_used else "")
        share = zone.tokens / whole if zone.quota_used is None else zone.quota_used
        yield _bar(_name(zone, facts), f"l{zone.level}", share, figure)
    if beyond := facts.map.unestimated_tokens:
        yield _bar(CONTENTS[Content.UNESTIMATED], Content.UNESTIMATED, beyond / whole, short(beyond))
    if usage.budget:
        yield _bar("Next request", "used", usage.used / whole, f"{short(usage.used)} of {short(whole)}")


def _name(zone: TierEntry, facts: Facts) -> str:
    holds = counted(len(zone.blocks), "block") if zone.level else counted(len(facts.map.turns), "turn")
    return f"L{zone.level} · {holds}"


def _bar(label: str, colour: str, share: float, figure: str) -> Markup:
    track = tag("rect.track", width="100%", height="100%", rx=4)
    filled = tag(f"rect.{colour}", width=f"{min(share, 1):.1%}", height="100%", rx=4)
    return tag("div", tag("span", label), tag("svg", track, filled), tag("b", figure))
