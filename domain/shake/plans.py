"""A plan is a list of cuts, and a cut is one stretch of the surface with the edit that shortens it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from pydantic import Field

from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.conversation.edits import ReplaceSpan, RewriteResult
from dsh_ebb.domain.conversation.markers import as_history
from dsh_ebb.domain.conversation.nodes import Node, Origin, total_tokens
from dsh_ebb.domain.conversation.regions import Region
from dsh_ebb.domain.conversation.tokens import message_tokens
from dsh_ebb.domain.settings import Settings


class Mode(StrEnum):
    PLAIN = "plain"
    DEEP = "deep"


class Reversal(StrEnum):
    UNDO = "undo"
    RESTORE = "restore"


class Policy(Frozen):
    """The settings that decide what a shake selects. A scheduled shake keeps its own copy."""

    protected_tokens: int
    tool_text_min_tokens: int
    assistant_block_min_tokens: int
    protected_tools: tuple[str, ...]
    spares_restored: bool = Field(default=False, exclude_if=lambda spares: not spares)
    """Leave alone what the user has put back."""

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls.model_validate(settings, from_attributes=True)


class Whole(Frozen):
    """A whole step, report or earlier excerpt, named by its first message."""

    message: str
    checksum: str


class Wanted(Frozen):
    """A placeholder or an excerpt, with the refs of the texts that are to come back in its place."""

    message: str
    checksum: str
    texts: tuple[str, ...]


@dataclass(slots=True)
class Cut:
    span: Sequence[Node]
    edit: RewriteResult | ReplaceSpan
    freed: int
    regions: Sequence[Region] = ()
    steps: Sequence[Whole] = ()
    collapsed: Sequence[Whole] = ()

    @classmethod
    def excerpt(cls, span: Sequence[Node], body: str, regions: Sequence[Region] = ()) -> Self:
        text = as_history(f"T{span[-1].turn}:\n{body}")
        edit = ReplaceSpan(span, text, Origin.EXCERPT, regions)
        return cls(span, edit, total_tokens(span) - message_tokens(text), regions)


@dataclass(frozen=True, slots=True)
class Plan:
    mode: Mode
    policy: Policy
    cuts: list[Cut]

    @property
    def freed(self) -> int:
        return sum(cut.freed for cut in self.cuts)
