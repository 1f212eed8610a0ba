"""Freeing space unasked, and keeping out of the way when DSH recovers from an overflow by itself."""

from itertools import accumulate

from dsh_ebb.domain.conversation.nodes import Origin, Role
from dsh_ebb.domain.conversation.surface import Surface
from dsh_ebb.domain.pressure.host import HostFacts
from dsh_ebb.domain.pressure.meter import Gauge
from dsh_ebb.domain.settings import Settings
from dsh_ebb.domain.shake import selection
from dsh_ebb.domain.shake.plans import Mode, Plan, Policy


def plan_relief(surface: Surface, settings: Settings, gauge: Gauge) -> Plan | None:
    """The automatic deep shake. Each one costs the prefix cache, so it must free a fifth of the context."""
    budget = gauge.budget or gauge.used

    def keeping(tokens: int) -> Plan:
        keep = max(settings.protected_tokens, budget // 10, tokens)
        policy = Policy.of(settings).model_copy(update={"protected_tokens": keep})
        return selection.plan(surface, Mode.DEEP, policy, excerpt_limit=budget // 4)

    unseen = list(accumulate(node.tokens for node in surface.unseen))
    relief = keeping(max(unseen, default=0))
    if unseen and (left := gauge.used - relief.freed) > budget:
        # The results that the model has not seen do not all fit, so keep the newest of them.
        room = unseen[-1] - (left - (gauge.line or budget))
        relief = keeping(max((tokens for tokens in unseen if tokens <= room), default=0))
    return relief if relief.cuts and relief.freed * 5 >= gauge.used else None


def messages_to_spare(surface: Surface, facts: HostFacts) -> int:
    """How many of the newest messages DSH's summary must leave alone, or 0 to leave that to DSH.

    DSH spares only the newest message or step. If that is a reminder, or context that DSH injected, it
    would summarise away the prompt or result before it, which the model has yet to see.
    """
    if not (facts.compaction and facts.compaction.auto and facts.compaction.max_overflow_retries):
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
