"""Freeing space unasked, and keeping out of the way when DSH recovers from an overflow by itself."""

import math
from itertools import accumulate

from dsh_ebb.domain.conversation.nodes import Origin, Role
from dsh_ebb.domain.conversation.surface import Surface
from dsh_ebb.domain.pressure.outlook import Outlook
from dsh_ebb.domain.settings import Settings
from dsh_ebb.domain.shake import selection
from dsh_ebb.domain.shake.plans import Mode, Plan, Policy

_WELL_UNDER = 0.9


def is_due_at_line(outlook: Outlook) -> bool:
    return outlook.settings.auto in (True, "lean") and outlook.gauge.at_line


def host_would_compact(outlook: Outlook) -> bool:
    threshold = outlook.gauge.host_threshold
    return threshold is not None and _used_by_host(outlook) >= threshold


def at_line(outlook: Outlook) -> Plan | None:
    """Each shake costs the prefix cache, so it must free a fifth of the context."""
    plan = _relief(outlook, outlook.gauge.budget or outlook.gauge.used, spares_restored=True)
    return plan if plan.cuts and plan.freed * 5 >= outlook.gauge.used else None


def rescue(outlook: Outlook) -> Plan | None:
    """A shake that makes DSH stand down. One that only just did would be due again at the next step."""
    used, threshold = _used_by_host(outlook), outlook.gauge.host_threshold or 0
    room = min(outlook.gauge.budget or threshold, threshold)
    return _first_to_free(outlook, room, used - int(threshold * _WELL_UNDER))


def after_overflow(outlook: Outlook) -> Plan | None:
    """Under `rescue`, only in the place of DSH's own recovery."""
    gauge = outlook.gauge
    if outlook.settings.auto == "rescue" and not outlook.facts.recovers_from_overflow(outlook.meter.route):
        return None
    return _first_to_free(outlook, gauge.budget or gauge.used, math.ceil(gauge.used / 5))


def deep_plan(
    surface: Surface, settings: Settings, keep: int, room: int | None, *, spares_restored: bool
) -> Plan:
    """Excerpts may fill a quarter of the room before the oldest collapse."""
    changes = {"protected_tokens": max(settings.protected_tokens, keep), "spares_restored": spares_restored}
    policy = Policy.of(settings).model_copy(update=changes)
    return selection.plan(surface, Mode.DEEP, policy, excerpt_limit=room and room // 4)


def _first_to_free(outlook: Outlook, room: int, tokens: int) -> Plan | None:
    """The window is at stake, so even text that the user restored goes, if nothing less will do."""
    plans = (_relief(outlook, room, spares_restored=spares) for spares in (True, False))
    return next((plan for plan in plans if plan.cuts and plan.freed >= tokens), None)


def _relief(outlook: Outlook, room: int, *, spares_restored: bool) -> Plan:
    surface, gauge = outlook.surface, outlook.gauge
    capacity = gauge.capacity or gauge.used

    def keeping(tokens: int) -> Plan:
        keep = max(room // 10, tokens)
        return deep_plan(surface, outlook.settings, keep, room, spares_restored=spares_restored)

    unseen = list(accumulate(node.tokens for node in surface.unseen))
    plan = keeping(max(unseen, default=0))
    if unseen and (left := gauge.used - plan.freed) > capacity:
        # The results that the model has not seen do not all fit, so keep the newest of them.
        fitting = unseen[-1] - (left - (gauge.line or capacity))
        plan = keeping(max((tokens for tokens in unseen if tokens <= fitting), default=0))
    return plan


def _used_by_host(outlook: Outlook) -> int:
    """DSH knows what a new image will cost, and we learn that only from the provider's next report."""
    return outlook.facts.metered_tokens or outlook.gauge.used


def messages_to_spare(outlook: Outlook) -> int:
    """How many of the newest messages DSH's summary must leave alone, or 0 to leave that to DSH.

    DSH spares only the newest message or step. If that is a reminder, or context that DSH injected, it
    would summarise away the prompt or result before it, which the model has yet to see.
    """
    surface = outlook.surface
    if not outlook.facts.recovers_from_overflow(outlook.meter.route):
        return 0
    node, spared = surface.last, 1
    while node and node.role is Role.USER and node.origin is not Origin.PROMPT and not node.absorbed:
        node, spared = node.before, spared + 1
    if spared == 1 or not node or not (node.origin is Origin.PROMPT or node.role is Role.TOOL):
        return 0
    while node and node.role is Role.TOOL:
        node, spared = node.before, spared + 1
    older = node.before if node else None
    if not older or older is surface.head:
        return 0
    is_summarised = older.before is surface.head and older.origin is Origin.SUMMARY
    return 0 if is_summarised else spared
