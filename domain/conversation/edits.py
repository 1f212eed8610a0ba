"""The changes that a decision can ask for. `infra.dsh.to_rows` turns them into DSH's rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from dsh_ebb.domain.base.records import Record
from dsh_ebb.domain.conversation.nodes import Node, Origin
from dsh_ebb.domain.conversation.regions import Region


@dataclass(slots=True)
class RewriteResult:
    """Give a tool result other texts. Its attachments stay."""

    result: Node
    texts: dict[int, str]
    """By block."""

    @property
    def length(self) -> int:
        return sum(map(len, self.texts.values()))


@dataclass(slots=True)
class ReplaceSpan:
    """Put one message in the place of neighbouring ones."""

    span: Sequence[Node]
    text: str
    origin: Origin
    regions: Sequence[Region] = ()
    quotes: Sequence[str] = ()
    """The refs of the texts that restored history holds in full."""

    @property
    def length(self) -> int:
        return len(self.text)


@dataclass(slots=True)
class Summarise:
    """Put a block in the place of the oldest items of a tier."""

    operation_id: str
    source_tier: int
    span: Sequence[Node]
    summary: str
    block: str
    route: tuple[str, str]
    """The provider and the model that wrote the summary."""
    is_correction: bool = False


@dataclass(slots=True)
class AbandonSummary:
    summary_id: str
    turn: int | None


@dataclass(slots=True)
class AppendNotice:
    id: str
    text: str


@dataclass(slots=True)
class IfRefused:
    """Not a change itself. If DSH refuses one of the edits after it, these records are logged instead."""

    records: tuple[Record, ...]


Edit = RewriteResult | ReplaceSpan | Summarise | AbandonSummary | AppendNotice | Record | IfRefused
