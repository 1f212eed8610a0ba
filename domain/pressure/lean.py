"""`auto: lean`: shake whenever that pays.

It is the ski rental problem. Each request pays rent on the tokens that a shake could have removed, and a
shake has a price, which is the cache miss that it causes. We buy once the rent has reached the price.
"""

from dataclasses import dataclass, replace

from dsh_ebb.domain.conversation.nodes import Node, total_tokens
from dsh_ebb.domain.conversation.surface import onward
from dsh_ebb.domain.pressure.ledger import KEPT_TOKENS, Ledger, removable
from dsh_ebb.domain.pressure.outlook import Outlook
from dsh_ebb.domain.pressure.relief import deep_plan
from dsh_ebb.domain.pressure.reminders import Quiet
from dsh_ebb.domain.shake.plans import Plan

_MOST_COST = 1.15
"""No shake may lift the input cost so far over this, against what it would have been without lean.

The promise is 1.2. The rest is room for what the model has to read again after the shake.
"""
_LEAST_FREED = 4000
"""Even a shake that costs no cache takes text from the model, so it has to be worth having."""


@dataclass(frozen=True)
class Lean:
    outlook: Outlook
    ledger: Ledger

    @property
    def may_pay(self) -> bool:
        """A quick check, which spares most steps the plan. A shake leaves the kept tokens to be missed."""
        is_cache_broken = self.outlook.meter.is_switching or self.ledger.first_changed is not None
        return self._removable >= _LEAST_FREED and (is_cache_broken or self._rent_to_go <= 0)

    def plan(self) -> Plan | None:
        surface = self.outlook.surface
        keep = max(KEPT_TOKENS, total_tokens(surface.unseen))
        plan = deep_plan(surface, self.outlook.settings, keep, None, spares_restored=True)
        if plan.freed < _LEAST_FREED:
            return None
        missed = self._missed_after(plan)
        rent = self.ledger.rent.cost(self._ratio) * min(1, plan.freed / self._removable)
        return plan if rent >= (self._ratio - 1) * missed and self._stays_cheap(plan, missed) else None

    def narrow(self, quiet: Quiet | None) -> Quiet | None:
        """End a quiet spell before the rent could reach the least price, or at a cache miss."""
        if not quiet:
            return None
        used = self.outlook.gauge.used
        quiet = quiet.within(used, used // 4)
        most_rent = max(1, removable(self.outlook.surface.work_tokens + quiet.chars // 4))
        requests = int(self._rent_to_go // most_rent) - 1
        least_hit = (max(quiet.usage, self.ledger.reported_input) + 1) // 2
        return replace(quiet, requests=requests, least_hit=least_hit) if requests >= 0 else None

    @property
    def _ratio(self) -> float:
        return self.outlook.settings.cache_price_ratio

    @property
    def _removable(self) -> int:
        return removable(self.outlook.surface.work_tokens)

    @property
    def _rent_to_go(self) -> float:
        return (self._ratio - 1) * KEPT_TOKENS - self.ledger.rent.cost(self._ratio)

    def _missed_after(self, plan: Plan) -> int:
        """The tokens that the shake leaves behind its first change, unless they miss the cache anyway."""
        if self.outlook.meter.is_switching:
            return 0
        first: Node = min((cut.span[0] for cut in plan.cuts), key=lambda node: node.place)
        left = total_tokens(onward(first)) - plan.freed
        return max(0, left - total_tokens(onward(self.ledger.first_changed)))

    def _stays_cheap(self, plan: Plan, missed: int) -> bool:
        """Both bills include the coming request."""
        ledger, ratio = self.ledger, self._ratio
        tokens = self.outlook.meter.tool_tokens + self.outlook.surface.tokens
        new = (ratio - 1) * ledger.appended
        with_shake = ledger.actual.cost(ratio) + tokens - plan.freed + max(new, (ratio - 1) * missed)
        return not missed or with_shake <= _MOST_COST * (
            ledger.without_lean.cost(ratio) + tokens + ledger.saved + new
        )
