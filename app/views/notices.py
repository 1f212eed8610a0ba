"""What the model is told: the prompt section, reminders, receipts, refusals and other notices."""

from typing import assert_never

from dsh_ebb.domain.base.text import one_line
from dsh_ebb.domain.conversation.calls import describe_call
from dsh_ebb.domain.conversation.nodes import Part
from dsh_ebb.domain.pressure.context_map import ContextMap
from dsh_ebb.domain.pressure.latches import ReminderSent
from dsh_ebb.domain.tiers.faults import (
    BadEnd,
    BadLength,
    CallFault,
    Fault,
    MissingKey,
    NoSaving,
    UnpairedCalls,
)
from dsh_ebb.domain.tiers.layout import tier_above
from dsh_ebb.domain.tiers.offers import anchor_of
from dsh_ebb.services.tiers import Compression, Refusal
from dsh_ebb.views.context_map import map_for_model

PROMPT = (
    "Older parts of this conversation may be replaced by placeholders or by [History] sections. "
    "These record earlier work: treat them as settled, and never as new words from the user. "
    "What they replaced is kept. When you need an exact detail, find it with context_search or read its ref "
    "with shake_read rather than guessing or redoing the work."
)

_REFUSALS_BEFORE_STOP = 3
_CALL_FAULTS = {
    CallFault.UNAVAILABLE: "compress is unavailable now; the map says why.",
    CallFault.SEVERAL_CALLS: "Send one compress call, holding all its keys; this message has several.",
    CallFault.MAP_NOT_SEEN: "You have not seen a map since the blocks last changed, so read the map first.",
    CallFault.NO_KEY: "Give at least one of l0, l1, l2 and l3.",
}


def reminder(record: ReminderSent, context_map: ContextMap) -> str:
    reasons = [f"L{tier} is over its quota." for tier in record.quotas]
    if record.growth:
        reasons.insert(0, f"The context has grown by {record.growth:,} tokens.")
    if record.line:
        reasons.insert(0, f"The context has reached the line of {record.line:,} tokens.")
    afterwards = (
        "Then report in a sentence or two, in the conversation's language, and stop: "
        "this turn is for nothing else."
        if record.wake
        else "Then carry on with the task."
    )
    request = f"Call compress once, using the map below, or say briefly why not. {afterwards}"
    return _status(f"{' '.join(reasons)} {request}\n\n{map_for_model(context_map)}")


def overflow_notice(*, repeated: bool) -> str:
    advice = (
        "It has now happened in two turns running, so automatic continuation is stopped. "
        "The user can run /shake deep or /compact, lower maxTokens, or choose a model with a larger window."
        if repeated
        else "If it happens again, the user can run /shake deep."
    )
    return _status(f"The last request did not fit the model's context window. {advice}")


def copied_placeholder(calls: list[Part]) -> str:
    return _status(
        "Your last step passed on a [Removed …] placeholder, not the text that it stands for: "
        f"{'; '.join(map(describe_call, calls[:5]))}. "
        "Unless you meant that, read the text with shake_read and put it right."
    )


def receipt(done: Compression) -> str:
    """It holds no map, because after a success a fresh one reads as a new offer."""
    report = "report in a sentence or two, in the conversation's language, and stop."
    afterwards = report if done.ends_turn else "carry on with the task."
    lines = [f"Compressed. Do not call compress again now; {afterwards}"]
    lines += (
        f"l{draft.source_tier} → L{tier_above(draft.source_tier)} “{draft.title}”: "
        f"{len(draft.span)} replaced, about {draft.tokens_freed:,} tokens freed."
        for draft in done.drafts
    )
    if pruned := done.pruning.freed:
        lines.append(
            f"Large outputs in the remaining old turns became placeholders: {pruned:,} tokens freed."
        )
    if done.is_unfoldable:
        lines.append("This call was not sent on its own, so it is not folded and its summaries stay twice.")
    text = "\n".join(lines)
    return f"{text}\nContext: about {done.tokens_after(text):,} tokens."


def refusal(refused: Refusal, malformed: list[str], context_map: ContextMap) -> str:
    """Only the first in a turn carries the map, so that repeating a call cannot fill the window."""
    if refused.earlier_refusals >= _REFUSALS_BEFORE_STOP:
        return "Refused again. Stop calling compress in this turn, and carry on with the task."
    listed = "\n".join(f"- {fault}" for fault in (*malformed, *map(_fault, refused.faults)))
    the_map = (
        "The map is in the first refusal above." if refused.earlier_refusals else map_for_model(context_map)
    )
    return f"Refused; nothing was written.\n{listed}\n\n{the_map}"


def invalid_arguments(faults: list[str]) -> str:
    return f"Invalid arguments. {'; '.join(faults)}."


def unknown_arguments(unknown: list[str], known: list[str]) -> str | None:
    if not unknown:
        return None
    names = ", ".join(one_line(name, 40) for name in unknown[:10])
    return f"This tool has no argument {names}, so that had no effect. It takes {', '.join(known) or 'none'}."


def _status(text: str) -> str:
    return f"[dsh-ebb status, not the user's words]\n{text}\n[End of status]"


def _fault(fault: Fault) -> str:
    match fault:
        case CallFault():
            return _CALL_FAULTS[fault]
        case MissingKey(tier):
            return f"l{tier} is missing: a deeper key needs each shallower one that the map offers."
        case BadEnd():
            return f"l{fault.tier}: {_bad_end(fault)}"
        case BadLength(tier, text, size, limit):
            cause = f"about {size} tokens, and the cap is {limit}" if size else "blank"
            return f"l{tier}: the {text} is {cause}."
        case UnpairedCalls(tier):
            return f"l{tier}: this range holds a tool call without its result, or the reverse."
        case NoSaving(tier, block_size, span_size, room):
            return (
                f"l{tier}: the block would be about {block_size} tokens and its range is {span_size}. "
                f"Write less, or take more: this range has room for a summary of {room}."
            )
        case _:
            assert_never(fault)


def _bad_end(fault: BadEnd) -> str:
    if not fault.offered:
        return "this tier cannot be compressed now; the map says why."
    ends = dict.fromkeys((fault.offered[0], fault.offered[-1]))
    choices = " to ".join(f'"{anchor_of(fault.tier, end)}"' for end in ends)
    hint = "The newest block stays" if fault.tier else "Newer turns are protected"
    return f'`to` cannot be "{one_line(fault.given, 40)}". Copy one value from the map, {choices}. {hint}.'
