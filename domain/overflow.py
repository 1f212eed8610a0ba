"""Keeping the newest prompt or result out of the summary with which the host recovers from an overflow."""

from dsh_ebb.domain.facts import HostFacts
from dsh_ebb.domain.log import sources
from dsh_ebb.domain.log.events import Role
from dsh_ebb.domain.log.nodes import Node
from dsh_ebb.domain.log.surface import Surface


def tail_to_keep(surface: Surface, facts: HostFacts) -> int:
    """How many of the newest messages the host's summary must spare, or 0 to leave that to the host.

    The host spares only the newest message or step. If that is a reminder, or context that the host injected,
    it would summarise away the prompt or result before it, which the model has yet to see.
    """
    if not (facts.compaction and facts.compaction.auto and facts.compaction.max_overflow_retries):
        return 0
    node, kept = surface.last, 1
    while node and _is_injected(node):
        node, kept = node.before, kept + 1
    if kept == 1 or not node or not (node.is_prompt or node.role is Role.TOOL):
        return 0
    while node and node.role is Role.TOOL:
        node, kept = node.before, kept + 1
    older = node.before if node else None
    if not older or older is surface.head:
        return 0
    is_summarised = older.before is surface.head and older.source_kind == sources.CHECKPOINT
    return 0 if is_summarised else kept


def _is_injected(node: Node) -> bool:
    return node.role is Role.USER and not node.is_prompt and not node.absorbed
