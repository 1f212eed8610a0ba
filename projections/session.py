"""Hands each event, in order, to the projections that build a session's state."""

from dsh_ebb.domain.conversation.events import (
    Event,
    ImagesOffloaded,
    InboxChanged,
    MessageAppended,
    MessagesReplaced,
    ModelSelected,
    NestedCallEnded,
    Recorded,
    Reopened,
    RequestConfigured,
    StepStarted,
    TurnEnded,
    TurnStarted,
    WindowAnnounced,
)
from dsh_ebb.domain.conversation.surface import Surface
from dsh_ebb.domain.state import SessionState
from dsh_ebb.projections import inbox, layout, ledger, pins, pressure, recall
from dsh_ebb.projections.surface import SurfaceProjection
from dsh_ebb.projections.timeline import Timeline


class SessionProjection:
    def __init__(self, workspace: str) -> None:
        self.state = SessionState(surface=Surface(workspace))
        self._surface = SurfaceProjection(self.state.surface)
        self.timeline = Timeline(self.state.meter)

    def apply(self, event: Event) -> None:  # noqa: C901 - one flat list of cases reads best here.
        state = self.state
        match event:
            case MessageAppended():
                self._surface.append(event.node, state.position.last_turn)
                layout.append(state, event.node)
                pressure.append(state, event)
                ledger.append(state, event)
                recall.append(state.recall, event.node)
                inbox.append(state.inbox, event.node)
                self.timeline.note(event.node, event.time)
            case MessagesReplaced():
                self._surface.replace(event)
                recall.replace(state.recall, event)
                layout.replace(state, event)
                pressure.replace(state, event.node)
                ledger.replace(state.ledger, event.node)
                self.timeline.note(event.node, event.time)
            case TurnStarted():
                self.timeline.note_turn(event.seq, event.turn)
            case StepStarted():
                pressure.start_step(state)
            case InboxChanged():
                inbox.change(state.inbox, event)
            case TurnEnded():
                inbox.end_turn(state.inbox, event.ending)
                pressure.end_turn(state, event.ending)
            case Reopened(is_fork=True):
                inbox.fork(state.inbox)
                state.ledger.is_shaking = False
            case RequestConfigured():
                ledger.configure(state, event)
                pressure.configure(state, event)
            case ModelSelected():
                state.meter.selected = event.route
            case WindowAnnounced():
                state.meter.window = event.window
            case Recorded():
                pressure.record(state, event.record)
                pins.record(state, event.record)
                ledger.record(state.ledger, event.record)
            case ImagesOffloaded():
                self._surface.offload_images(event)
            case NestedCallEnded():
                self._surface.end_nested_call(event)
                if state.surface.last:
                    layout.note_result(state, event.use.tool, state.surface.last.seq, failed=event.failed)
        state.position.advance(event)
