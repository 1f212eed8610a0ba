"""Input on its way to the model.

The host takes a prompt from the inbox before it logs it as a message, and a shake runs in
between. A crash there would drop the prompt, so we keep track of it and hand it back:
once, in its own session, and unless the user has typed it again.
"""

from dataclasses import dataclass, field

from dsh_ebb.domain.model import Json

STATUS_ID_PREFIX = "dsh-ebb-status-"
"""Of our reminders and notices, so that they are known wherever they turn up."""


@dataclass(slots=True)
class Inbox:
    queues: dict[str, list[Json]] = field(default_factory=dict)
    claimed: dict[str, Json] = field(default_factory=dict)
    """By message id: taken from a queue in this turn, and not yet on the surface."""
    stranded: dict[str, Json] = field(default_factory=dict)
    """By message id: prompts that a crash left claimed."""
    returned: dict[str, Json] = field(default_factory=dict)
    """By message id: stranded prompts that are back in the inbox."""
    superseded: set[str] = field(default_factory=set)
    """The ids of returned prompts that were then typed again, or that belong to the parent of this fork."""

    @property
    def withdrawn(self) -> list[str]:
        """The ids of waiting messages that the model must not get."""
        return [message_id for message_id in self.waiting if message_id in self.superseded]

    @property
    def waiting(self) -> list[str]:
        """The ids of messages that the model is about to get."""
        return [
            *self.claimed,
            *(str(message.get("id")) for queue in self.queues.values() for message in queue),
        ]
