"""What can happen in a session, in our own terms. `infra.dsh.from_rows` makes these from DSH's rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from dsh_ebb.domain.audit import Actor
from dsh_ebb.domain.base.records import Record
from dsh_ebb.domain.conversation.nodes import Node, ToolUse
from dsh_ebb.domain.conversation.regions import Region


@dataclass(slots=True)
class Event:
    """By itself, an event that we have no use for."""

    seq: int
    time: int
    """In milliseconds since 1970."""


@dataclass(slots=True)
class Usage:
    """What the provider reported for one request."""

    missed: int
    """Input tokens that were not in the prefix cache."""
    hit: int
    output: int

    @property
    def total(self) -> int:
        return self.input + self.output

    @property
    def input(self) -> int:
        return self.missed + self.hit

    def is_outright_miss(self, last_input: int) -> bool:
        """Whether most of what the request before had sent was not in the cache."""
        return 2 * self.hit < last_input


@dataclass(slots=True)
class MessageAppended(Event):
    node: Node
    usage: Usage | None = None


@dataclass(slots=True)
class MessagesReplaced(Event):
    node: Node
    first_seq: int
    last_seq: int
    """Both ends are included. They are places on the surface, so the first may be the higher number."""
    cited: Mapping[int, str] = field(default_factory=dict)
    """The seqs of the messages that it names as its sources, each with its tool if it is a result."""
    actor: Actor = Actor.OTHER
    summary_id: str | None = None
    regions: Sequence[Region] = ()
    """The code blocks that an excerpt leaves out."""


@dataclass(slots=True)
class TurnStarted(Event):
    turn: int


class Ending(Enum):
    COMPLETED = auto()
    CRASHED = auto()
    REFUSED = auto()
    """A hook blocked the step, or the turn failed."""
    OTHER = auto()


@dataclass(slots=True)
class TurnEnded(Event):
    ending: Ending


@dataclass(slots=True)
class StepStarted(Event):
    step: int


@dataclass(slots=True)
class StepEnded(Event):
    pass


@dataclass(slots=True)
class NestedCallEnded(Event):
    """A call that a `run_code` program made."""

    root_call_id: str
    use: ToolUse
    failed: bool


@dataclass(slots=True)
class RequestConfigured(Event):
    route: tuple[str, str]
    """The provider and the model."""
    max_tokens: int | None
    tool_tokens: int
    tool_names: frozenset[str]


@dataclass(slots=True)
class ModelSelected(Event):
    """The user has chosen the model for the next request."""

    route: tuple[str, str]


@dataclass(slots=True)
class WindowAnnounced(Event):
    window: int | None


@dataclass(slots=True)
class SummaryStarted(Event):
    """DSH's log holds each summary inside a transaction, which this opens."""

    id: str
    turn: int | None
    actor: Actor
    by_command: bool


@dataclass(slots=True)
class SpanCounted(Event):
    """Gives the tokens of the messages that the very next event replaces."""

    first_seq: int
    last_seq: int
    seqs: list[int]
    tokens: int
    is_summary: bool
    summary_id: str | None
    summary: str


@dataclass(slots=True)
class SummaryEnded(Event):
    id: str
    turn: int | None
    failed: bool


@dataclass(slots=True)
class Reopened(Event):
    """The session was resumed, or this is where a fork leaves its parent."""

    is_fork: bool


@dataclass(frozen=True, slots=True)
class Queued:
    """A message that is waiting for the model."""

    id: str
    is_prompt: bool
    content: object
    logged: Mapping[str, object]
    """The message as DSH logged it. We only ever hand it back."""


@dataclass(slots=True)
class InboxChanged(Event):
    queue: str
    start: int
    removed: int
    inserted: list[Queued]
    is_claim: bool
    """A step took the removed messages. Otherwise they were discarded."""


@dataclass(slots=True)
class ImagesOffloaded(Event):
    images: list[tuple[int, list[int]]]
    """The seq of each message, with the positions of its images that no longer go to the model."""


@dataclass(slots=True)
class Recorded(Event):
    record: Record
