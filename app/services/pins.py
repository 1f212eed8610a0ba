"""Pinning and unpinning turns and refs."""

from dataclasses import dataclass
from uuid import uuid4

from dsh_ebb.domain.conversation.nodes import Node, Origin, Role, total_tokens
from dsh_ebb.domain.conversation.stand_ins import holder_of
from dsh_ebb.domain.conversation.surface import Pin
from dsh_ebb.domain.shake.pins import PinRecord, pin_of
from dsh_ebb.domain.shake.targets import is_summarised, target_in
from dsh_ebb.services.session import OpenSession


@dataclass(frozen=True)
class PinnedItem:
    target: str
    """A turn, such as `T12`, or a ref."""
    tokens: int
    """What it keeps in the context, not counting a summary that covers it."""
    is_shaken: bool
    """A shake took some of it before it was pinned. A pin does not bring that back."""
    is_summarised: bool


@dataclass(frozen=True)
class PinChange:
    item: PinnedItem
    reversal: PinRecord
    """To be logged if the record cannot be saved, since a command that reported an error must not hold."""


def pinned(session: OpenSession) -> list[PinnedItem]:
    """Oldest pin first."""
    return list(map(_item, session.state.surface.pins.values()))


def preview(session: OpenSession, typed: str) -> PinnedItem:
    return _item(pin_of(target_in(typed), session.state.surface, session.state.recall))


def pin(session: OpenSession, typed: str, *, is_idle: bool) -> PinChange:
    session.require_writable()
    session.require_idle(is_idle)
    pins = session.replay.pins
    record, item = pins.pin(str(uuid4()), target_in(typed)), preview(session, typed)
    session.commit([record])
    return PinChange(item, pins.after(record).unpin(str(uuid4()), record.target))


def unpin(session: OpenSession, typed: str, *, is_idle: bool) -> PinChange:
    session.require_writable()
    session.require_idle(is_idle)
    pins = session.replay.pins
    record = pins.unpin(str(uuid4()), target_in(typed))
    session.commit([record])
    item = _item(session.state.surface.pins[record.target])
    return PinChange(item, pins.after(record).pin(str(uuid4()), record.target))


def _item(pin: Pin) -> PinnedItem:
    kept = [message for message in pin.messages if not is_summarised(message)]
    return PinnedItem(
        target=pin.target,
        tokens=total_tokens(set(map(holder_of, kept))),
        is_shaken=any(map(_is_shaken, kept)),
        is_summarised=not kept,
    )


def _is_shaken(message: Node) -> bool:
    holder = holder_of(message)
    if holder.role is Role.TOOL:
        return holder.is_placeholder
    if holder.origin is Origin.RESTORED:
        return holder.quotes.isdisjoint(part.ref for part in message.parts) and message.length > 0
    return holder is not message
