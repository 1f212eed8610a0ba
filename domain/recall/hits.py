"""What a search returns."""

from enum import StrEnum

from pydantic import Field

from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.recall.changes import Change
from dsh_ebb.domain.recall.passages import Passage


class Match(StrEnum):
    LITERAL = "literal"
    REGEX = "regex"
    WORDS = "words"


class Copy(Frozen):
    ref: str
    turn: int
    session: str | None = Field(default=None, exclude_if=lambda session: session is None)


class Hit(Frozen):
    """Reading `ref` from `offset` starts at the first match or, for words, at the best line."""

    ref: str
    offset: int
    turn: int
    kind: str
    matches: int
    snippet: str
    match: Match
    source: str
    """Such as `read src/app.py`."""
    passages: list[Passage]
    passage_ref: str
    """The text whose lines the passages count. For a call it is the decoded one, where `ref` may be JSON."""
    stale: Change | None = None
    """A later call wrote to the same file."""
    copies: list[Copy] = Field(default_factory=list)
    """Other texts with the same lines."""
    session: str | None = Field(default=None, exclude_if=lambda session: session is None)
    """Given, with the time, only in a search of several sessions."""
    time: str | None = Field(default=None, exclude_if=lambda time: time is None)


class Hits(Frozen):
    hits: list[Hit]
    more: bool
    related: list[Hit] = Field(default_factory=list)
    """The best by words, when several words occur literally in only one or two places."""
    searched: int = 0
    """How many texts passed the filters."""
    absent: list[str] = Field(default_factory=list)
    """The words of the query that none of them holds."""
    hint: str | None = None
    """What to try when there is no hit."""
    incomplete: bool = Field(default=False, exclude_if=lambda incomplete: not incomplete)
    """Some of the sessions are not indexed to their end yet."""
