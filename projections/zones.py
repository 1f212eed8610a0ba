"""Folds nodes into zones, and tracks whether the model has seen a map of them."""

from dsh_ebb.domain.log import sources
from dsh_ebb.domain.log.events import Message, Role
from dsh_ebb.domain.log.nodes import Heading, Node
from dsh_ebb.domain.log.surface import Surface
from dsh_ebb.domain.log.writes import ID_PREFIX
from dsh_ebb.domain.state import SessionState
from dsh_ebb.domain.text import one_line
from dsh_ebb.domain.tiers.blocks import parse_heading
from dsh_ebb.domain.tiers.zones import Turn, Zones
from dsh_ebb.domain.tools import COMPRESS, CONTEXT_MAP


def fold_append(state: SessionState, node: Node) -> None:
    zones = state.zones
    if node is not state.surface.head:
        _count(zones, node, +1)
    if node.role is Role.ASSISTANT:
        zones.licensed = zones.map_offered
    elif node.caller:
        note_result(state, node.tool, node.caller.seq, failed=node.is_error)
    elif node.is_prompt:
        zones.wake_ups.discard(node.turn)
    elif node.is_notice and zones.turns[node.turn].nodes == 1:
        zones.wake_ups.add(node.turn)


def note_result(state: SessionState, tool: str, call_seq: int, *, failed: bool) -> None:
    """A `compress` that changed no block was refused, and the first refusal in a turn carries a map."""
    zones = state.zones
    if tool == COMPRESS and zones.changed_seq < call_seq:
        turn = state.position.last_turn
        zones.refusals = {turn: zones.refusals.get(turn, 0) + 1}
        zones.map_offered = True
    elif tool == CONTEXT_MAP and not failed:
        zones.map_offered = True


def fold_replacement(state: SessionState, node: Node, message: Message) -> None:
    zones, compaction = state.zones, state.position.compaction
    if node is state.surface.head:
        return
    if (
        compaction
        and node.source_kind == sources.CHECKPOINT
        and message.source.get("compactionId") == compaction.id
    ):
        node.heading = parse_heading(node.words) or _foreign_heading(node, state)
        if compaction.id.startswith(ID_PREFIX):
            zones.compressed_turn = state.position.last_turn
    _count(zones, node, +1)
    for old in node.absorbed:
        _count(zones, old, -1)
    if node.heading or any(old.heading for old in node.absorbed):
        zones.blocks = _leading_blocks(state.surface)
        zones.changed_seq, zones.map_offered, zones.licensed = node.seq, False, False
        zones.refusals = {}


def _count(zones: Zones, node: Node, sign: int) -> None:
    if node.heading:
        zones.block_count += sign
    elif not node.is_empty:
        turn = zones.turns.get(node.turn) or zones.turns.setdefault(node.turn, Turn())
        turn.tokens += sign * node.tokens
        turn.nodes += sign
        if turn.prompt is None and node.is_prompt:
            turn.prompt = node
        if not turn.nodes:
            del zones.turns[node.turn]


def _foreign_heading(node: Node, state: SessionState) -> Heading | None:
    """The host's own checkpoint counts as L3 when nothing comes before it; elsewhere it is plain text."""
    before = node.before
    while before and before.is_empty and before is not state.surface.head:
        before = before.before
    if before is not state.surface.head:
        return None
    # The host puts its preamble in a part of its own, ahead of the summary.
    texts = [part.text for part in node.parts[1:-1] or node.parts]
    return Heading(3, one_line(" ".join(texts), 40), foreign=True)


def _leading_blocks(surface: Surface) -> list[Node]:
    blocks, deepest = [], 3
    for node in surface:
        if node.heading and node.heading.tier <= deepest:
            blocks.append(node)
            deepest = node.heading.tier
        elif node is not surface.head and not node.is_empty:
            break
    return blocks
