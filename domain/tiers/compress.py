"""Checking a `compress` call, and the edits that carry it out."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from dsh_ebb.domain.base.text import one_line, well_formed
from dsh_ebb.domain.conversation.calls import COMPRESS
from dsh_ebb.domain.conversation.edits import ReplaceSpan
from dsh_ebb.domain.conversation.markers import as_history, read_hint
from dsh_ebb.domain.conversation.nodes import (
    Node,
    Origin,
    digest_of_step,
    keeps_calls_paired,
    lasting,
    total_tokens,
)
from dsh_ebb.domain.conversation.refs import ref_of
from dsh_ebb.domain.conversation.surface import Surface
from dsh_ebb.domain.conversation.tokens import message_tokens, size_of
from dsh_ebb.domain.settings import Settings
from dsh_ebb.domain.shake.targets import TURN
from dsh_ebb.domain.tiers.faults import (
    BadEnd,
    BadLength,
    CallFault,
    Fault,
    MissingKey,
    NoSaving,
    UnpairedCalls,
)
from dsh_ebb.domain.tiers.layout import Layout, tier_above
from dsh_ebb.domain.tiers.offers import Offers, block_text, lasting_size, room_for_summary

_COUNT = re.compile(r"([0-9]{1,9})")


@dataclass(frozen=True, slots=True)
class Summary:
    """What the model sent for one tier."""

    title: str
    text: str
    to: str = ""


@dataclass(frozen=True, slots=True)
class Draft:
    """The block that one summary would become."""

    source_tier: int
    span: Sequence[Node]
    title: str
    summary: str
    text: str

    @property
    def tokens_freed(self) -> int:
        return total_tokens(lasting(self.span)) - message_tokens(self.text)


def check(
    summaries: Mapping[int, Summary], unreadable: Collection[int], offers: Offers, settings: Settings
) -> tuple[list[Draft], list[Fault]]:
    """The blocks and every fault at once. `unreadable` are the tiers whose arguments were malformed.

    The highest tier comes first. Written in that order, any part of a batch leaves the tiers in order.
    """
    faults = list(_faults_of_call({*summaries, *unreadable}, offers))
    drafts = []
    for tier, summary in sorted(summaries.items(), reverse=True):
        title, text = one_line(summary.title, len(summary.title) + 1), well_formed(summary.text)
        faults += faults_of_length(tier, "title", title, settings.title.max_tokens)
        faults += faults_of_length(tier, "summary", text, settings.segment.of(tier_above(tier)))
        if (end := _end_meant(tier, summary.to, offers)) is not None:
            span = offers.span(tier, end)
            block = block_text(tier_above(tier), span, title, text, offers.pins)
            drafts.append(Draft(tier, span, title, text, block))
            faults += _faults_of_draft(drafts[-1], offers)
        elif not offers.obstacle:
            faults.append(BadEnd(tier, summary.to, offers.by_tier[tier].ends))
    return drafts, faults


def running_tools(surface: Surface) -> list[str]:
    """The tools that the model called in the message whose calls are running."""
    step = surface.last_speaker
    return [call.tool for call in step.calls] if step and len(step.results) < len(step.calls) else []


def fold_of(call: Node, receipt: str) -> ReplaceSpan:
    """The note that replaces a call and the reminder that it answered. The caller adds the receipt."""
    body = "\n".join(filter(None, [call.words, "The assistant called compress. The receipt:", receipt]))
    span = [call.before, call] if call.before and call.before.origin is Origin.NOTICE else [call]
    return ReplaceSpan(span, as_history(body, read_hint(ref_of(digest_of_step(call)))), Origin.CALL_NOTE)


def fold_due(surface: Surface, layout: Layout) -> ReplaceSpan | None:
    """A lone call that has just succeeded is folded before it is sent, so that no summary is held twice."""
    result = surface.last
    if not result or result.tool != COMPRESS or result.is_error:
        return None
    call = result.caller
    if not call or call is not result.before or len(call.calls) > 1 or call.attachments:
        return None
    if layout.compressed_turn != call.turn or layout.changed_seq < call.seq:
        return None
    fold = fold_of(call, result.words)
    return ReplaceSpan([*fold.span, result], fold.text, fold.origin)


def _end_meant(tier: int, to: str, offers: Offers) -> int | None:
    ends = offers.by_tier[tier].ends
    if tier == 3:
        return ends[0] if ends else None
    number = (_COUNT if tier else TURN).fullmatch(to.strip())
    return int(number[1]) if number and int(number[1]) in ends else None


def _faults_of_call(tiers: set[int], offers: Offers) -> Iterator[Fault]:
    if offers.obstacle:
        yield CallFault.UNAVAILABLE
        return
    if running_tools(offers.surface).count(COMPRESS) > 1:
        yield CallFault.SEVERAL_CALLS
    if not offers.layout.map_seen:
        yield CallFault.MAP_NOT_SEEN
    if not tiers:
        yield CallFault.NO_KEY
    highest = max(tiers, default=0)
    yield from (MissingKey(tier) for tier in offers.open_tiers if tier < highest and tier not in tiers)


def faults_of_length(
    tier: int, name: Literal["title", "summary"], text: str, limit: int
) -> Iterator[BadLength]:
    size = size_of(text) if text.strip() else 0
    if not 0 < size <= limit:
        yield BadLength(tier, name, size, limit)


def _faults_of_draft(draft: Draft, offers: Offers) -> Iterator[Fault]:
    tier = draft.source_tier
    if not keeps_calls_paired(draft.span):
        yield UnpairedCalls(tier)
    before, after = lasting_size(draft.span), size_of(draft.text)
    if after >= before:
        yield NoSaving(
            tier, after, before, max(0, room_for_summary(tier, draft.span, draft.title, offers.pins))
        )
