"""From a selection to a scheduled shake, and from a scheduled shake to the batch that runs it."""

from dataclasses import dataclass
from itertools import accumulate

from dsh_ebb.domain.log.surface import Surface
from dsh_ebb.domain.log.writes import Batch, OnThrow
from dsh_ebb.domain.pressure import Gauge
from dsh_ebb.domain.settings import Settings
from dsh_ebb.domain.shake import deep, dsh_shake, plain
from dsh_ebb.domain.shake.aggregate import Order, Phase, Shake
from dsh_ebb.domain.shake.cuts import Cut
from dsh_ebb.domain.shake.events import Completed, Failed, Scheduled, Started
from dsh_ebb.domain.shake.orders import Mode, Policy, Region, Trigger


@dataclass(frozen=True, slots=True)
class Plan:
    mode: Mode
    policy: Policy
    cuts: list[Cut]

    @property
    def freed(self) -> int:
        return sum(cut.freed for cut in self.cuts)

    def scheduled(self, shake_id: str, trigger: Trigger) -> Scheduled:
        return Scheduled(
            id=shake_id,
            mode=self.mode,
            trigger=trigger,
            policy=self.policy,
            expected_tokens=self.freed,
            regions=tuple(region for cut in self.cuts if not cut.steps for region in cut.regions),
            steps=tuple(step for cut in self.cuts for step in cut.steps),
            collapsed=tuple(whole for cut in self.cuts for whole in cut.collapsed),
        )

    def at_once(self, shake_id: str, trigger: Trigger, report: str = "") -> Batch:
        """Schedule and run in one batch. After a crash the rest resumes like any other shake."""
        scheduling: Batch = [OnThrow(text=report), self.scheduled(shake_id, trigger)]
        return scheduling + _execution(shake_id, Phase.SCHEDULED, self.cuts, report)


def plan(surface: Surface, mode: Mode, policy: Policy, excerpt_limit: int | None = None) -> Plan:
    cuts = deep.plan(surface, policy, excerpt_limit) if mode is Mode.DEEP else plain.plan(surface, policy)
    # Spent notices are not worth a cache miss of their own, so they leave only along with something else.
    return Plan(mode, policy, cuts + plain.spent_notices(surface) if cuts else [])


def plan_relief(surface: Surface, settings: Settings, gauge: Gauge) -> Plan | None:
    """The automatic deep shake. Each one costs the prefix cache, so it must free a fifth of the context."""
    budget = gauge.budget or gauge.used

    def keeping(tokens: int) -> Plan:
        keep = max(settings.protected_tokens, budget // 10, tokens)
        policy = Policy.of(settings).model_copy(update={"protected_tokens": keep})
        return plan(surface, Mode.DEEP, policy, excerpt_limit=budget // 4)

    unseen = list(accumulate(node.tokens for node in surface.unseen))
    relief = keeping(max(unseen, default=0))
    if unseen and (left := gauge.used - relief.freed) > budget:
        # The request cannot hold all that the model has yet to see. It keeps the newest that leave room.
        room = unseen[-1] - (left - (gauge.line or budget))
        relief = keeping(max((tokens for tokens in unseen if tokens <= room), default=0))
    return relief if relief.cuts and relief.freed * 5 >= gauge.used else None


def remaining_cuts(order: Order, surface: Surface, settings: Settings) -> list[Cut]:
    """What is left to do. Progress is read from the surface: a replaced text no longer matches."""
    if isinstance(order, dsh_shake.Request):
        policy = Policy.of(settings).model_copy(update=dict(order.policy))
        located = (region.locate(surface.logged.get(region.event_seq)) for region in order.regions)
        return plain.recheck(surface, policy, [Region.of(*place) for place in located if place])
    cuts = plain.recheck(surface, order.policy, order.regions)
    if order.mode is Mode.DEEP:
        cuts += deep.recheck(surface, order.policy, order.steps, order.collapsed)
    return cuts


def execute(shake: Shake, order: Order, surface: Surface, settings: Settings) -> Batch:
    return _execution(shake.id, shake.phase, remaining_cuts(order, surface, settings))


def give_up(shake: Shake) -> Batch:
    """For a shake whose batch the guard refused."""
    return [*_start(shake.id, shake.phase), Failed(id=shake.id, cause="guard")]


def _start(shake_id: str, phase: Phase) -> list[Started]:
    return [Started(id=shake_id)] if phase is Phase.SCHEDULED else []


def _execution(shake_id: str, phase: Phase, cuts: list[Cut], report: str = "") -> Batch:
    start, failed = _start(shake_id, phase), Failed(id=shake_id, cause="append")
    return [
        OnThrow((*start, failed), report),
        *start,
        OnThrow((failed,), report),
        *(write for cut in cuts for write in cut.writes()),
        Completed(id=shake_id),
    ]
