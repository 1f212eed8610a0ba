"""Charges each request to the ledger."""

from dsh_ebb.domain.base.records import Record
from dsh_ebb.domain.conversation.events import MessageAppended, RequestConfigured, Usage
from dsh_ebb.domain.conversation.nodes import Node, Origin, Role, total_tokens
from dsh_ebb.domain.conversation.surface import onward, work_tokens
from dsh_ebb.domain.pressure.ledger import Bill, Ledger, removable
from dsh_ebb.domain.shake.lifecycle import Completed, Scheduled, ShakeRecord, Started, Trigger
from dsh_ebb.domain.state import SessionState


def configure(state: SessionState, event: RequestConfigured) -> None:
    """This must come before the meter hears of the event."""
    state.ledger.is_cache_lost |= event.route != state.meter.route


def append(state: SessionState, event: MessageAppended) -> None:
    if event.node.role is Role.ASSISTANT:
        _charge_request(state, event.node, event.usage)
    state.ledger.appended += event.node.tokens


def replace(ledger: Ledger, node: Node) -> None:
    saved_before = sum(ledger.saved_by.pop(old, 0) for old in node.absorbed) if ledger.saved_by else 0
    if ledger.is_shaking:
        freed = total_tokens(node.absorbed) - node.tokens
        ledger.saved += freed
        ledger.saved_by[node] = saved_before + freed
        ledger.first_shaken = _earlier(node, ledger.first_shaken)
    else:
        # Without lean, this would have taken the originals.
        ledger.saved -= saved_before
        ledger.first_changed = _earlier(node, ledger.first_changed)
    if node.origin is Origin.SUMMARY:
        ledger.rent = Bill()


def record(ledger: Ledger, logged: Record) -> None:
    if isinstance(logged, Scheduled):
        ledger.is_shaking = logged.trigger is Trigger.LEAN
    elif isinstance(logged, ShakeRecord) and not isinstance(logged, Started):
        ledger.is_shaking = False
    if isinstance(logged, Completed):
        ledger.rent = Bill()


def _charge_request(state: SessionState, answer: Node, usage: Usage | None) -> None:
    """The miss after another kind of change is left off both bills, since it would be the same on each."""
    ledger, surface = state.ledger, state.surface
    tokens = state.meter.tool_tokens + surface.tokens - answer.tokens
    is_unchanged = not ledger.first_changed and not ledger.first_shaken
    is_reported_miss = is_unchanged and usage is not None and usage.is_outright_miss(ledger.reported_input)
    is_miss = ledger.is_cache_lost or is_reported_miss
    after_shake = total_tokens(onward(ledger.first_shaken)) - answer.tokens
    rent = removable(surface.work_tokens - work_tokens(answer))

    ledger.rent.add(rent, rent if is_miss else 0)
    ledger.actual.add(tokens, tokens if is_miss else max(ledger.appended, after_shake))
    ledger.without_lean.add(tokens + ledger.saved, tokens + ledger.saved if is_miss else ledger.appended)
    ledger.reported_input = usage.input if usage else 0
    ledger.appended, ledger.first_changed, ledger.first_shaken, ledger.is_cache_lost = 0, None, None, False


def _earlier(node: Node, other: Node | None) -> Node:
    return other if other and other.on_surface and other.place < node.place else node
