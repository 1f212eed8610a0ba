"""A message in which dsh-shake keeps its state, on its way from the row reader to the upcaster."""

from dataclasses import dataclass

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.conversation.events import Event, MessageAppended, MessagesReplaced


@dataclass(slots=True)
class Bookkeeping(Event):
    message: MessageAppended | MessagesReplaced
    source: Json
