"""The messages between the shim and the engine, one JSON object a line."""

from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter
from pydantic.alias_generators import to_camel

from dsh_ebb.domain.base.frozen import Frozen, Json
from dsh_ebb.domain.conversation.markers import PLACEHOLDER_START
from dsh_ebb.domain.pressure.host import HostFacts
from dsh_ebb.infra.dsh.rows import RECORD_PREFIX, Header
from dsh_ebb.views.language import Language
from dsh_ebb.views.tab.asked import Asked

PROTOCOL_VERSION = 2
QUIET_OPS = ("step", "stopping")
"""The requests that the shim leaves out during a quiet spell."""
LOUD_TYPES = ("request/", "model/selection", "compaction/", "session/end-seed", RECORD_PREFIX)
"""Any of these ends a quiet spell, as do a replacement and a change of settings."""
LOUD_TEXTS = (PLACEHOLDER_START, '"type":"image"')
"""So does a message whose JSON holds one of these. An image costs far more than its JSON suggests."""


class Open(Frozen):
    """Begins a session. `session` is the shim's own key for it."""

    op: Literal["open"]
    session: int
    header: Header


class StartReading(Frozen):
    """DSH has begun to open this log."""

    op: Literal["readAhead"]
    path: str


class TakeOver(Frozen):
    """Begins a session with what was read ahead. The answer names the last event, for the shim to check."""

    op: Literal["takeOver"]
    id: int
    session: int


class Events(Frozen):
    """The next events of a session."""

    op: Literal["events"]
    session: int
    events: list[Any]


class Close(Frozen):
    op: Literal["close"]
    session: int


class Hello(Frozen):
    op: Literal["hello"]
    id: int


class Identify(Frozen):
    """Asks which version this engine is, and where its command is."""

    op: Literal["identify"]
    id: int


class CheckConfig(Frozen):
    """Asks what a config means once the card's edits are made, and whether it may be saved."""

    op: Literal["check"]
    id: int
    config: Any = None
    edits: Json = Field(default_factory=dict)
    """What was typed, by dotted name. None unsets a setting."""
    tools: tuple[str, ...] = ()
    language: Language = Language.EN


class EstimateLean(Frozen):
    """Asks what `auto: lean` would have saved in a log. The shim gives this a process of its own."""

    op: Literal["estimate"]
    id: int
    path: str
    config: Any = None
    language: Language = Language.EN


class IndexWorkspace(Frozen):
    """Has the other sessions of a workspace indexed. The shim gives this a process of its own."""

    op: Literal["index"] = "index"
    id: int = 0
    sessions_folder: str
    workspace: str
    session_id: str


class SessionRequest(Frozen):
    id: int
    session: int
    seq: int
    """How many events the shim has sent. The engine writes nothing unless it has them all."""
    config: Any = None
    facts: HostFacts

    @property
    def reply_language(self) -> Language:
        """The model reads English."""
        return Language.EN


class UsersAction(SessionRequest):
    idle: bool
    language: Language = Language.EN

    @property
    def reply_language(self) -> Language:
        return self.language


class Command(UsersAction):
    op: Literal["command"]
    name: str
    input: str


class Correct(UsersAction):
    """Gives a summary the user's own title and text."""

    op: Literal["correct"]
    ref: str
    title: str
    text: str


class Look(SessionRequest):
    """The web app wants to show something."""

    op: Literal["look"]
    name: str
    asked: Asked

    @property
    def reply_language(self) -> Language:
        return self.asked.language


class ToolCall(SessionRequest):
    op: Literal["tool"]
    name: str
    arguments: Any = None


class Opened(SessionRequest):
    """The session was created, resumed or forked."""

    op: Literal["opened"]


class BeforeStep(SessionRequest):
    op: Literal["step"]


class TurnStopping(SessionRequest):
    op: Literal["stopping"]


class RequestFailed(SessionRequest):
    """A model request failed, and the host has not yet tried to recover."""

    op: Literal["failure"]
    code: str = ""
    message: str = ""


class RequestAbandoned(SessionRequest):
    """Nothing retries the failed request, so the turn is about to end with its error."""

    op: Literal["abandoned"]
    code: str = ""


AboutSession = (
    Command
    | Correct
    | Look
    | ToolCall
    | Opened
    | BeforeStep
    | TurnStopping
    | RequestFailed
    | RequestAbandoned
)
AboutNoSession = Hello | Identify | CheckConfig | EstimateLean | IndexWorkspace
Request = Open | StartReading | TakeOver | Events | Close | AboutNoSession | AboutSession
REQUEST: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="op")])


class Reply(Frozen):
    text: str = ""
    rendering: str = ""
    """What the model reads, where a tool's `text` is JSON for programs."""
    image: Json | None = None
    """A block to show the model beside the rendering."""
    view: Json | None = None
    """What the web app asked to see."""
    errand: Json | None = None
    """A request for a process of its own. If that is done soon, asking again gives a fuller answer."""
    error: bool = False
    writes: list[Json] = Field(default_factory=list)
    """Events to append in one batch. One may carry `onThrow`, in force from there on."""
    on_unsaved: list[Json] = Field(default_factory=list)
    """Events to append at once if the batch cannot be saved."""
    again: bool = False
    """Ask again once the batch is in the log."""
    prompts: list[Json] = Field(default_factory=list)
    """Prompts that a crash kept from the model, to go into the inbox or in front of this step's input."""
    withdrawn: list[str] = Field(default_factory=list)
    """The ids of such prompts that are back in the inbox and must not go out after all."""
    reminder: Json | None = None
    """A message to add to this step or, when the turn is stopping, to wake the model with."""
    quiet: Json | None = None
    """Within these bounds, steps and turn ends need not ask."""
    retry: bool = False
    summarise_before: int = 0
    """Have the host summarise all but this many of the newest messages, and retry."""
    disarm: bool = False

    def to_wire(self) -> Json:
        """Only the fields that are set to something. Their values are plain JSON already."""
        return {to_camel(name): value for name, value in self if value}
