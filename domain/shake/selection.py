"""Choosing what a shake removes, and finding what is left of a choice that was frozen earlier."""

from collections.abc import Sequence

from dsh_ebb.domain.conversation.nodes import Node
from dsh_ebb.domain.conversation.surface import Surface, work_tokens
from dsh_ebb.domain.shake import deep, plain, restoration
from dsh_ebb.domain.shake.lifecycle import Order, RestoreScheduled
from dsh_ebb.domain.shake.plans import Cut, Mode, Plan, Policy
from dsh_ebb.domain.shake.protections import protections

_CHOSEN_BY_THE_USER = {"protected_tokens": 0, "protected_tools": (), "tool_text_min_tokens": 0}


def plan(surface: Surface, mode: Mode, policy: Policy, excerpt_limit: int | None = None) -> Plan:
    protected = protections(surface, policy)
    if mode is Mode.DEEP:
        cuts = deep.select(surface, policy, protected, excerpt_limit)
    else:
        cuts = plain.select(surface, policy, protected)
    # Spent notices are not worth a cache miss of their own, so they leave only along with something else.
    return Plan(mode, policy, cuts + plain.spent_notices(surface) if cuts else [])


def plan_for(chosen: Sequence[Node], surface: Surface, policy: Policy) -> Plan:
    """For messages that the user chose, however new or small. Pins, plans and answered questions still stay.

    One result becomes a placeholder if it can. Anything else leaves with its whole step.
    """
    policy = policy.model_copy(update=_CHOSEN_BY_THE_USER)
    protected = protections(surface, policy)
    free = [node for node in chosen if node not in protected and not node.is_placeholder]
    if len(chosen) == 1 and free and free[0].call and plain.qualifies(free[0]):
        cut = plain.cut_of(free[0], 0, policy.assistant_block_min_tokens)
        return Plan(Mode.PLAIN, policy, [cut] if cut else [])
    return Plan(Mode.DEEP, policy, deep.select_among(free, surface.workspace, policy, protected))


def remaining_cuts(order: Order, surface: Surface) -> list[Cut]:
    """What is left to do. Progress is read from the surface, where a replaced text no longer matches."""
    if isinstance(order, RestoreScheduled):
        return restoration.cuts_for(order.items, surface)
    protected = protections(surface, order.policy)
    cuts = plain.recheck(surface, order.regions, protected)
    return cuts + deep.recheck(surface, order.policy, order.steps, order.collapsed, protected)


def work_left_by(plan: Plan, surface: Surface) -> int:
    """The unprotected reasoning, arguments and results that a plan leaves: what a deep shake reaches for."""
    protected = sum(map(work_tokens, protections(surface, plan.policy)))
    return surface.work_tokens - protected - sum(work_tokens(node) for cut in plan.cuts for node in cut.span)
