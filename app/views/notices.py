"""What the model is told about compression: reminders, receipts and overflow notices."""

from dsh_ebb.domain.calls import describe_call
from dsh_ebb.domain.log.nodes import Part
from dsh_ebb.domain.text import one_line
from dsh_ebb.domain.tiers.compress import Draft
from dsh_ebb.domain.tiers.latches import ReminderSent
from dsh_ebb.domain.tiers.offers import tier_from
from dsh_ebb.domain.tiers.survey import ContextMap
from dsh_ebb.views.context_map import map_for_model

_SPEAKER = "[dsh-ebb status, not the user's words]"
_REFUSALS_BEFORE_STOP = 3


def reminder_text(reminder: ReminderSent, survey: ContextMap) -> str:
    reasons = [f"L{tier} is over its quota." for tier in reminder.quotas]
    if reminder.growth:
        reasons.insert(0, f"The context has grown by {reminder.growth:,} tokens.")
    if reminder.line:
        reasons.insert(0, f"The context has reached the line of {reminder.line:,} tokens.")
    afterwards = (
        "Then report in a sentence or two and stop: this turn is for nothing else."
        if reminder.wake
        else "Then carry on with the task."
    )
    request = f"Call compress once, using the map below, or say briefly why not. {afterwards}"
    return f"{_SPEAKER}\n{' '.join(reasons)} {request}\n\n{map_for_model(survey)}\n[End of status]"


def receipt(drafts: list[Draft], pruned: int, woken: bool, unfoldable: bool) -> str:
    """No map here: after a success, a fresh one reads as a new offer."""
    lines = [
        "Compressed. Do not call compress again now; "
        + ("report in a sentence or two and stop." if woken else "carry on with the task."),
        *(
            f"l{draft.zone} → L{tier_from(draft.zone)} “{draft.title}”: "
            f"{len(draft.span)} replaced, about {draft.tokens_freed:,} tokens freed."
            for draft in drafts
        ),
    ]
    if pruned:
        lines.append(
            f"Large outputs in the remaining old turns became placeholders: {pruned:,} tokens freed."
        )
    if unfoldable:
        lines.append("This call was not sent on its own, so it is not folded and its summaries stay twice.")
    return "\n".join(lines)


def with_usage(receipt: str, used: int) -> str:
    return f"{receipt}\nContext: about {used:,} tokens."


def refusal(faults: list[str], survey: ContextMap, earlier_refusals: int) -> str:
    """Only the first in a turn carries the map, so that repeating a call cannot fill the window."""
    if earlier_refusals >= _REFUSALS_BEFORE_STOP:
        return "Refused again. Stop calling compress in this turn, and carry on with the task."
    listed = "\n".join(f"- {fault}" for fault in faults)
    the_map = "The map is in the first refusal above." if earlier_refusals else map_for_model(survey)
    return f"Refused; nothing was written.\n{listed}\n\n{the_map}"


def unknown_arguments(unknown: list[str], known: list[str]) -> str:
    takes = f"It takes {', '.join(known)}." if known else "It takes none."
    names = ", ".join(one_line(name, 40) for name in unknown[:10])
    return f"This tool has no argument {names}, so that had no effect. {takes}"


def copied_placeholder(calls: list[Part]) -> str:
    described = "; ".join(map(describe_call, calls[:5]))
    return (
        f"{_SPEAKER}\nYour last step passed on a [Removed …] placeholder, not the text that it stands for: "
        f"{described}. Unless you meant that, read the text with shake_read and put it right.\n"
        "[End of status]"
    )


def overflow_notice(repeated: bool) -> str:
    advice = (
        "It has now happened in two turns running, so automatic continuation is stopped. "
        "The user can run /shake deep or /compact, lower maxTokens, or choose a model with a larger window."
        if repeated
        else "If it happens again, the user can run /shake deep."
    )
    return f"{_SPEAKER}\nThe last request did not fit the model's context window. {advice}\n[End of status]"
