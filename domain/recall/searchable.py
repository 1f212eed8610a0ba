"""A text that a search looks through: one that left this context, or one from the index of all sessions."""

from typing import NamedTuple, Protocol

from dsh_ebb.domain.conversation.nodes import Part
from dsh_ebb.domain.recall.changes import Change


class Elsewhere(NamedTuple):
    """Where and when a text of another session was said."""

    session: str
    time_ms: int


class Searchable(Protocol):
    @property
    def data(self) -> bytes:
        """The text as a reader sees it, in UTF-8. Reading `ref` starts with the same."""

    @property
    def ref(self) -> str: ...

    @property
    def kind(self) -> str:
        """Such as `reasoning` or `result of read`."""

    @property
    def tool(self) -> str: ...

    @property
    def about(self) -> str:
        """The command and the path of its call."""

    @property
    def description(self) -> str:
        """Such as `read src/app.py`."""

    @property
    def has_failed(self) -> bool: ...

    @property
    def turns(self) -> tuple[int, int]:
        """The first and the last. They differ for a summary."""

    @property
    def age(self) -> tuple[int, ...]:
        """Sorts the newest first."""

    @property
    def logged_call(self) -> Part | None:
        """If it is a call, the arguments as they were logged."""

    @property
    def message_id(self) -> str: ...

    @property
    def is_pruned(self) -> bool:
        """It is what DSH left of a result, and the whole result has the same `message_id`."""

    @property
    def stale(self) -> Change | None: ...

    @property
    def elsewhere(self) -> Elsewhere | None: ...
