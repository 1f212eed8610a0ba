"""Feeds each event, in order, to the folds that build a session's state."""

from dsh_ebb.domain.log import sources
from dsh_ebb.domain.log.events import (
    Event,
    ImagesOffloaded,
    InboxSpliced,
    MessageLogged,
    NestedToolSettled,
    OtherEvent,
    RecordLogged,
    RequestContext,
    RequestHeader,
    Role,
    SeedEnded,
    StepStarted,
    TurnEnded,
)
from dsh_ebb.domain.state import SessionState
from dsh_ebb.domain.tiers.latches import LATCH_RECORDS
from dsh_ebb.domain.tools import COMPRESS
from dsh_ebb.projections import inbox, latches, pressure, recall, zones
from dsh_ebb.projections.surface import SurfaceFold


class SessionFold:
    def __init__(self) -> None:
        self.state = SessionState()
        self._surface = SurfaceFold(self.state.surface)

    def apply(self, event: Event) -> None:
        state = self.state
        match event:
            case MessageLogged():
                self._message(event)
            case StepStarted():
                latches.take_reading(state)
            case InboxSpliced() | SeedEnded():
                inbox.fold_change(state.inbox, event)
            case TurnEnded():
                inbox.fold_turn_end(state.inbox, event)
                latches.fold_turn_end(state, event)
            case RequestHeader():
                self._header(event)
            case RequestContext():
                state.pressure.window = event.window
            case RecordLogged() if event.type in LATCH_RECORDS:
                latches.fold_record(state, event)
                self._surface.expect_notice(event)
            case OtherEvent(type="subagent/descriptor"):
                self._surface.is_subagent = True
            case ImagesOffloaded():
                self._surface.offload_images(event)
            case NestedToolSettled():
                self._surface.settle_nested(event)
                if state.surface.last:
                    zones.note_result(state, event.name, state.surface.last.seq, failed=event.is_error)
        state.position.advance(event)

    def _message(self, event: MessageLogged) -> None:
        state = self.state
        node = self._surface.add(event, state.position.last_turn)
        if node.absorbed:
            recall.index_replacement(state.recall, node, event.message)
            zones.fold_replacement(state, node, event.message)
            latches.fold_replacement(state, node)
            return
        if node.role is Role.ASSISTANT:
            pressure.fold_usage(state.pressure, event.usage, state.surface.tokens)
        elif node.source_kind == sources.DSH_SHAKE_CONTROL:
            recall.index_dsh_shake_request(state.recall, event.message)
        zones.fold_append(state, node)
        latches.fold_append(state, node)
        inbox.fold_append(state.inbox, node)

    def _header(self, event: RequestHeader) -> None:
        could_compress = COMPRESS in self.state.pressure.tool_names
        pressure.fold_header(self.state.pressure, event)
        if not could_compress and COMPRESS in self.state.pressure.tool_names:
            self.state.latches.baseline = None  # Growth counts from when the plugin joined the session.
