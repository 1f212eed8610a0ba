"""Sorts messages into tiers, and tracks whether the model has seen a map of them."""

import dataclasses

from dsh_ebb.domain.audit import Actor
from dsh_ebb.domain.conversation.calls import COMPRESS, CONTEXT_MAP
from dsh_ebb.domain.conversation.events import MessagesReplaced
from dsh_ebb.domain.conversation.nodes import Node, Origin, Role
from dsh_ebb.domain.conversation.surface import Surface, onward
from dsh_ebb.domain.state import SessionState
from dsh_ebb.domain.tiers.layout import Layout, Turn


def append(state: SessionState, node: Node) -> None:
    layout = state.layout
    if node is not state.surface.head:
        _count(layout, node, +1)
    if node.role is Role.ASSISTANT:
        layout.map_seen = layout.map_sent
    elif node.caller:
        note_result(state, node.tool, node.caller.seq, failed=node.is_error)
    elif node.origin is Origin.PROMPT:
        layout.wake_ups.discard(node.turn)
    elif node.origin is Origin.NOTICE and layout.turns.get(node.turn, Turn()).messages == 1:
        layout.wake_ups.add(node.turn)


def note_result(state: SessionState, tool: str, call_seq: int, *, failed: bool) -> None:
    """A `compress` that changed no block was refused, and the first refusal in a turn carries a map."""
    layout = state.layout
    if tool == COMPRESS and layout.changed_seq < call_seq:
        turn = state.position.last_turn
        layout.refusals = {turn: layout.refusals.get(turn, 0) + 1}
        layout.map_sent = True
    elif tool == CONTEXT_MAP and not failed:
        layout.map_sent = True


def replace(state: SessionState, event: MessagesReplaced) -> None:
    layout, surface, node, opened = state.layout, state.surface, event.node, state.position.summary
    if node is surface.head:
        return
    # A summary is a block only inside its own transaction, and DSH's own only at the very front.
    is_in_transaction = opened is not None and opened.id == event.summary_id
    if node.heading and (
        not is_in_transaction or (node.heading.foreign and _tier_before(node, surface) != 4)
    ):
        node.heading = None
    if node.heading and opened:
        summary = state.position.counted.summary if state.position.counted else ""
        node.heading = dataclasses.replace(
            node.heading, summary=summary, is_correction=opened.actor is Actor.USER
        )
        if opened.actor is Actor.MODEL:
            layout.compressed_turn = state.position.last_turn
    _count(layout, node, +1)
    for old in node.absorbed:
        _count(layout, old, -1)
    if node.heading or any(old.heading for old in node.absorbed):
        layout.in_order = (layout.in_order and _is_newest_of_its_tier(node, surface)) or _sort(
            layout, surface
        )
        layout.changed_seq, layout.map_sent, layout.map_seen, layout.refusals = node.seq, False, False, {}


def _count(layout: Layout, node: Node, sign: int) -> None:
    if node.heading:
        tier = layout.tiers[node.heading.tier]
        tier.tokens += sign * node.tokens
        tier.size += sign * node.size
        if sign > 0:
            tier.blocks[node] = None
        else:
            del tier.blocks[node]
    elif node.parts or node.attachments:
        turn = layout.turns.get(node.turn) or layout.turns.setdefault(node.turn, Turn())
        turn.tokens += sign * node.tokens
        turn.messages += sign
        if turn.prompt is None and node.origin is Origin.PROMPT:
            turn.prompt = node
        if not turn.messages:
            del layout.turns[node.turn]


def _tier_of(node: Node | None) -> int:
    return node.heading.tier if node and node.heading else 0


def _tier_before(node: Node, surface: Surface) -> int:
    """The tier of the message before, where the system prompt counts as one above the highest."""
    before = node.before
    while before and before.is_empty and before is not surface.head:
        before = before.before
    return 4 if before is surface.head else _tier_of(before)


def _is_newest_of_its_tier(block: Node, surface: Surface) -> bool:
    """Where `compress` puts a block. The order then needs no other check."""
    after = next((node for node in onward(block.after) if not node.is_empty), None)
    return _tier_before(block, surface) >= _tier_of(block) > _tier_of(after)


def _sort(layout: Layout, surface: Surface) -> bool:
    """Put each tier's blocks in the order of the surface, and say whether the tiers are in order there."""
    for tier in layout.tiers.values():
        tier.blocks = dict.fromkeys(sorted(tier.blocks, key=lambda block: block.place))
    blocks = (block for tier in layout.tiers.values() for block in tier.blocks)
    return all(_tier_before(block, surface) >= _tier_of(block) for block in blocks)
