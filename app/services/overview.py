"""How full the context is, with what, and what would free some of it."""

from collections import Counter
from dataclasses import dataclass

from dsh_ebb.domain.conversation.composition import Content
from dsh_ebb.domain.conversation.nodes import Node
from dsh_ebb.domain.pressure.meter import Gauge
from dsh_ebb.domain.shake import selection
from dsh_ebb.domain.shake.plans import Mode
from dsh_ebb.services import shakes
from dsh_ebb.services.session import OpenSession


@dataclass(frozen=True)
class Overview:
    gauge: Gauge
    held: Counter[Content]
    """These add up to the gauge's usage."""
    summaries: list[Node]
    """Oldest first."""
    plain_frees: int
    work_left: int
    """The unprotected reasoning, arguments and results that a plain shake would leave."""
    is_pending: bool
    auto: bool | str


def overview(session: OpenSession) -> Overview:
    state, plan = session.state, shakes.plan_of(session, Mode.PLAIN)
    return Overview(
        gauge=session.next_step().gauge,
        held=session.replay.timeline.held,
        summaries=[block for tier in state.layout.tiers.values() for block in tier.blocks],
        plain_frees=plan.freed,
        work_left=selection.work_left_by(plan, state.surface),
        is_pending=session.replay.shakes.pending is not None,
        auto=session.settings.auto,
    )
