"""Choosing what a shake removes, and finding what is left of a choice that was frozen earlier."""

from dsh_ebb.domain.conversation.surface import Surface, work_tokens
from dsh_ebb.domain.shake import deep, plain, restoration
from dsh_ebb.domain.shake.lifecycle import Order, RestoreScheduled
from dsh_ebb.domain.shake.plans import Cut, Mode, Plan, Policy
from dsh_ebb.domain.shake.protections import protections


def plan(surface: Surface, mode: Mode, policy: Policy, excerpt_limit: int | None = None) -> Plan:
    protected = protections(surface, policy)
    if mode is Mode.DEEP:
        cuts = deep.select(surface, policy, protected, excerpt_limit)
    else:
        cuts = plain.select(surface, policy, protected)
    # Spent notices are not worth a cache miss of their own, so they leave only along with something else.
    return Plan(mode, policy, cuts + plain.spent_notices(surface) if cuts else [])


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
