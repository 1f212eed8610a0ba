"""Notes on the surface which messages are pinned, where every shake and summary sees it."""

from contextlib import suppress

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.base.records import Record
from dsh_ebb.domain.conversation.surface import Pin
from dsh_ebb.domain.shake.pins import Pinned, Unpinned, pin_of
from dsh_ebb.domain.state import SessionState


def record(state: SessionState, logged: Record) -> None:
    pins = state.surface.pins
    if isinstance(logged, Unpinned):
        pins.pop(logged.target, None)
    elif isinstance(logged, Pinned) and logged.target not in pins:
        pins[logged.target] = Pin(logged.target, is_turn=False, messages=())
        with suppress(RefusedError):  # A pin that matches nothing holds nothing, and `verify` reports it.
            pins[logged.target] = pin_of(logged.target, state.surface, state.recall)
