"""Input on its way to the model.

The host takes a prompt from the inbox before it logs it as a message, and a shake runs in
between. A crash there would drop the prompt, so we keep track of it and hand it back.
"""

from dataclasses import dataclass, field

from dsh_ebb.domain.model import Json


@dataclass(slots=True)
class Inbox:
    queues: dict[str, list[Json]] = field(default_factory=dict)
    claimed: dict[str, Json] = field(default_factory=dict)
    """By message id: taken from a queue in this turn, and not yet on the surface."""
    stranded: dict[str, Json] = field(default_factory=dict)
    """By message id: prompts that a crash left claimed."""

    @property
    def waiting(self) -> list[str]:
        """The ids of messages that the model is about to get."""
        return [
            *self.claimed,
            *(str(message.get("id")) for queue in self.queues.values() for message in queue),
        ]
