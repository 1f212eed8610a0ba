"""What the context holds now: bars by kind and by tier, and a list of its blocks and turns."""

from collections.abc import Iterator
from dataclasses import dataclass

from dsh_ebb.domain.conversation.composition import Content
from dsh_ebb.services.report import Facts, Words
from dsh_ebb.views.labels import content_label, counted, short
from dsh_ebb.views.language import Language

_MOST_LISTED = 100
"""Only the newest this many blocks of each tier are listed, and as many verbatim turns."""


@dataclass(frozen=True)
class Bar:
    label: str
    colour: str
    """A class in `palette.css`."""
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


def content_bars(facts: Facts, language: Language) -> Iterator[Bar]:
    held = +facts.timeline.held
    largest = max(held.values(), default=1)
    for content in reversed(Content):
        if content in held:
            yield Bar(
                content_label(content, language), content, held[content] / largest, f"{held[content]:,}"
            )


def tier_bars(facts: Facts, language: Language) -> Iterator[Bar]:
    say, today, usage = language.pick, facts.map, facts.map.usage
    whole, fixed = max(usage.budget or usage.used, 1), today.fixed_tokens
    yield Bar(say("Prompt and tools", "提示词和工具"), Content.SYSTEM, fixed / whole, short(fixed))
    for tier in today.zones:
        holds = (
            _blocks(len(tier.blocks), language)
            if tier.level
            else counted(len(today.turns), "turn", "轮", language)
        )
        figure = short(tier.tokens)
        if tier.quota_used:
            figure += say(f", {tier.quota_used:.0%} of quota", f"，配额的 {tier.quota_used:.0%}")
        share = tier.tokens / whole if tier.quota_used is None else tier.quota_used
        yield Bar(f"L{tier.level} · {holds}", f"l{tier.level}", share, figure)
    if beyond := today.unestimated_tokens:
        yield Bar(
            content_label(Content.UNESTIMATED, language), Content.UNESTIMATED, beyond / whole, short(beyond)
        )
    if usage.budget:
        figure = f"{short(usage.used)} {say('of', '/')} {short(whole)}"
        yield Bar(say("Next request", "下一次请求"), "used", usage.used / whole, figure)


def listed(facts: Facts, language: Language) -> Listing:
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
    turns = counted(len(today.turns), "verbatim turn", "轮原文", language)
    caption = language.pick(" and ", "和 ").join([_blocks(blocks, language), turns])
    if len(items) < blocks + len(today.turns):
        caption += language.pick(
            f" (the newest {_MOST_LISTED} of each tier)", f"（每层只列最近 {_MOST_LISTED} 项）"
        )
    return Listing(caption, items)


def _blocks(count: int, language: Language) -> str:
    return counted(count, "block", "条摘要", language)
