"""Input on its way to the model.

DSH takes a prompt from its inbox before it logs it as a message, and a shake runs in between. A crash
there would drop the prompt, so we keep track of it and hand it back: once, in its own session, and unless
the user has typed it again.
"""

from dataclasses import dataclass, field

from dsh_ebb.domain.conversation.events import Queued


@dataclass(slots=True)
class Inbox:
    """Apart from `queues`, each collection is keyed by message id."""

    queues: dict[str, list[Queued]] = field(default_factory=dict)
    claimed: dict[str, Queued] = field(default_factory=dict)
    """Taken from a queue in this turn, and not yet on the surface."""
    stranded: dict[str, Queued] = field(default_factory=dict)
    """Prompts that a crash left claimed."""
    returned: dict[str, Queued] = field(default_factory=dict)
    """Stranded prompts that are back in the inbox."""
    superseded: set[str] = field(default_factory=set)
    """Returned prompts that were then typed again, or that belong to the parent of this fork."""

    @property
    def waiting(self) -> list[str]:
        """The ids of messages that the model is about to get."""
        return [*self.claimed, *(message.id for queue in self.queues.values() for message in queue)]

    @property
    def withdrawn(self) -> list[str]:
        """The ids of waiting messages that the model must not get."""
        return [message_id for message_id in self.waiting if message_id in self.superseded]

    @property
    def owes_a_prompt(self) -> bool:
        return bool(self.stranded) or not self.returned.keys().isdisjoint(self.waiting)
