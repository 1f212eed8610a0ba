"""Folds deliveries, readings and compressions into the reminder latches."""

from pydantic import ValidationError

from dsh_ebb.domain.log.events import RecordLogged, Role, TurnEnded
from dsh_ebb.domain.log.nodes import Node
from dsh_ebb.domain.state import SessionState
from dsh_ebb.domain.tiers.latches import LATCH_RECORDS, GrowthPassed, Overflowed, Pace, ReminderSent


def fold_record(state: SessionState, event: RecordLogged) -> None:
    latches = state.latches
    try:
        record = LATCH_RECORDS[event.type].model_validate(event.data)
    except ValidationError:
        latches.skipped.append(event.seq)
        return
    match record:
        case ReminderSent():
            latches.sent = {record.id: (event.seq, record)}
        case GrowthPassed():
            latches.baseline, latches.pace = state.used, Pace.AFTER_PASSING
        case Overflowed():
            latches.overflows += 1


def fold_append(state: SessionState, node: Node) -> None:
    latches = state.latches
    if node.role is Role.ASSISTANT:
        if latches.baseline is None and state.pressure.window:
            latches.baseline = state.used
    elif node.message_id in latches.sent:
        _deliver(state, *latches.sent.pop(node.message_id))
    elif node.is_prompt:
        latches.woken = False


def fold_replacement(state: SessionState, node: Node) -> None:
    latches = state.latches
    if latches.baseline is not None:
        latches.baseline = min(latches.baseline, state.used)
    if state.zones.changed_seq == node.seq:
        latches.baseline, latches.pace, latches.awaiting_answer = state.used, Pace.FULL, False
        latches.quotas = {
            tier: quota for tier, quota in latches.quotas.items() if state.zones.size(tier) > quota
        }


def take_reading(state: SessionState) -> None:
    if state.latches.line is not None and state.used < state.latches.line:
        state.latches.line = None


def fold_turn_end(state: SessionState, event: TurnEnded) -> None:
    latches = state.latches
    if latches.awaiting_answer:
        latches.baseline, latches.pace = state.used, Pace.AFTER_DECLINING
    latches.awaiting_answer = latches.woken = False
    if event.reason == "completed":
        latches.overflows = 0


def _deliver(state: SessionState, record_seq: int, reminder: ReminderSent) -> None:
    latches = state.latches
    latches.line = reminder.line or latches.line
    latches.quotas |= reminder.quotas
    latches.baseline = state.used
    latches.woken |= reminder.wake
    latches.awaiting_answer |= reminder.wake or reminder.growth is not None
    state.zones.map_offered |= record_seq > state.zones.changed_seq
