"""Keeps the meter up to date, and moves the latches that keep reminders from repeating."""

from dsh_ebb.domain.base.records import Record
from dsh_ebb.domain.conversation.calls import COMPRESS
from dsh_ebb.domain.conversation.events import Ending, MessageAppended, RequestConfigured
from dsh_ebb.domain.conversation.nodes import Node, Origin, Role
from dsh_ebb.domain.pressure.latches import GrowthPassed, Overflowed, Pace, ReminderSent
from dsh_ebb.domain.pressure.windows import BudgetLearned
from dsh_ebb.domain.state import SessionState

_BEYOND_DOUBT = 1.5
"""A request this many times a learned budget was answered, which no error of estimation explains."""


def configure(state: SessionState, event: RequestConfigured) -> None:
    meter = state.meter
    if (event.route, event.max_tokens, event.tool_tokens) != (
        meter.route,
        meter.max_tokens,
        meter.tool_tokens,
    ):
        meter.unestimated = 0  # Like DSH, trust no usage that was reported for another configuration.
    if COMPRESS in event.tool_names - meter.tool_names:
        state.latches.baseline = None  # Growth counts from when the plugin joined the session.
    meter.route, meter.max_tokens = event.route, event.max_tokens
    meter.tool_tokens, meter.tool_names = event.tool_tokens, event.tool_names


def append(state: SessionState, event: MessageAppended) -> None:
    meter, latches, node = state.meter, state.latches, event.node
    if node.role is Role.ASSISTANT:
        reported = event.usage.total if event.usage else 0
        meter.unestimated = max(0, reported - meter.tool_tokens - state.surface.tokens)
        if meter.selected == meter.selected_for_this_step:
            meter.selected = None
        if (learned := meter.learned_budgets.get(meter.route)) and reported > _BEYOND_DOUBT * learned:
            del meter.learned_budgets[meter.route]  # The overflow that taught it had some other cause.
        if latches.baseline is None and meter.window:
            latches.baseline = state.used
    elif latches.on_its_way and latches.on_its_way.id == node.message_id:
        _deliver(state, latches.on_its_way)
    elif node.origin is Origin.PROMPT:
        latches.woken = False


def replace(state: SessionState, node: Node) -> None:
    latches, tiers = state.latches, state.layout.tiers
    if latches.baseline is not None:
        latches.baseline = min(latches.baseline, state.used)
    if state.layout.changed_seq == node.seq:
        latches.baseline, latches.pace, latches.awaiting_answer = state.used, Pace.FULL, False
        quotas = latches.quotas.items()
        latches.quotas = {tier: quota for tier, quota in quotas if tier in tiers and tiers[tier].size > quota}


def record(state: SessionState, logged: Record) -> None:
    latches = state.latches
    match logged:
        case ReminderSent():
            latches.on_its_way = logged
        case GrowthPassed():
            latches.baseline, latches.pace = state.used, Pace.AFTER_PASSING
        case Overflowed():
            latches.overflows += 1
        case BudgetLearned():
            state.meter.learned_budgets[logged.provider, logged.model] = logged.tokens


def start_step(state: SessionState) -> None:
    state.meter.selected_for_this_step = state.meter.selected
    if state.latches.line is not None and state.used < state.latches.line:
        state.latches.line = None


def end_turn(state: SessionState, ending: Ending) -> None:
    latches = state.latches
    if latches.awaiting_answer:
        latches.baseline, latches.pace = state.used, Pace.AFTER_DECLINING
    latches.awaiting_answer = latches.woken = False
    if ending is Ending.COMPLETED:
        latches.overflows = 0


def _deliver(state: SessionState, reminder: ReminderSent) -> None:
    latches = state.latches
    latches.on_its_way = None
    latches.line = reminder.line or latches.line
    latches.quotas |= reminder.quotas
    latches.baseline = state.used
    latches.woken |= reminder.wake
    latches.awaiting_answer |= reminder.wake or reminder.growth is not None
    state.layout.map_sent |= reminder.originator_version > state.layout.changed_seq
