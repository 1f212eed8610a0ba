"""What DSH requires of the header, and of the fields around each event's data."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.infra.dsh.reopening.known_types import HOST_TYPES
from dsh_ebb.infra.dsh.reopening.shape import Count, Mark, Shape, require
from dsh_ebb.infra.dsh.rows import MESSAGE_TYPES
from dsh_ebb.infra.dsh.rules import cited_seqs

UNLESS_NEWER = "which is a fault unless a newer DSH wrote it"
_Run = Annotated[list[int], Field(min_length=2, max_length=2)]
_ROOT = re.compile(r"([A-Za-z]:)?[/\\]")
"""Of POSIX or Windows, since the log may come from another system."""


class HeaderRow(Shape, extra="forbid"):
    type: str
    version: Literal[4]
    id: str
    created_at: Count
    is_seeded: bool
    delegation_depth: Count
    cwd: str = ""
    parent_session: str = ""
    origin: Literal["subagent", "side"] = "subagent"
    agent_preset: str = ""

    @field_validator("cwd")
    @classmethod
    def _is_absolute(cls, cwd: str) -> str:
        require(_ROOT.match(cwd), "it is not absolute")
        return cwd


class Envelope(Shape, extra="forbid"):
    """DSH treats a row that does not fit this like a line that is not JSON: it may be a torn tail."""

    type: str
    seq: Count
    time: Annotated[int, Field(gt=-(2**53), lt=2**53)]
    data: Any
    ignorable: Mark = True
    surface_op: Any = None
    source_event_seqs: list[int | _Run] = Field(default_factory=list)

    @model_validator(mode="after")
    def _can_be_decoded(self) -> Self:
        require(self.type != "session/end-seed" or isinstance(self.data, dict), "data is not an object")
        cited = cited_seqs(self.source_event_seqs, before=self.seq)
        require(cited is not None, "sourceEventSeqs does not name distinct earlier events")
        return self


class _Replace(Shape, extra="forbid"):
    op: Literal["replace"]
    start_seq: Count
    end_seq: Count


def fault_of_placement(row: Json) -> str | None:
    """Check that the row's type is known, and that it has the surface fields which that type requires."""
    if row["type"] not in HOST_TYPES:
        return None if row.get("ignorable") else f"its type is unknown to DSH 0.2.1, {UNLESS_NEWER}"
    cites = "sourceEventSeqs" in row
    if row["type"] not in MESSAGE_TYPES:
        return "only a message has a place on the surface" if cites or "surfaceOp" in row else None
    if cites and row["type"] == "assistant/message":
        return "an assistant message may not cite events"
    if cites and not row["sourceEventSeqs"]:
        return "its list of cited events is empty"
    if row.get("surfaceOp") != "append" and _Replace.fault_in(row.get("surfaceOp")):
        return "the message neither appends nor replaces a range"
    return None
