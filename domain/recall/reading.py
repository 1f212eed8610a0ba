"""Reading a ref: a text verbatim, a step as labelled text, a span as an outline."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import assert_never

from pydantic import Field

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.base.text import one_line
from dsh_ebb.domain.conversation.calls import describe_outcomes
from dsh_ebb.domain.conversation.nodes import (
    STAND_INS,
    Node,
    Origin,
    Part,
    PartKind,
    Role,
    digest_of_span,
    digest_of_step,
)
from dsh_ebb.domain.conversation.refs import ANY_REF, ref_in, ref_of
from dsh_ebb.domain.recall.index import Passage, RecallIndex, Span, Step, Target

_OPENING_WORDS = 60


class NotARefError(RefusedError):
    pass


@dataclass
class UnknownRefError(RefusedError):
    ref: str


@dataclass
class PastTheEndError(RefusedError):
    length: int


class Page(Frozen):
    """Offsets and lengths are in code points."""

    text: str
    offset: int
    total_length: int
    next_offset: int | None
    done: bool
    before_pruning: list[str] | None = Field(default=None, exclude_if=lambda refs: not refs)
    """An older ref to a pruned result gives the pruned text. These refs give the whole."""


def read(ref: str, index: RecallIndex) -> str:
    target = find(ref_in(ref), index)
    match target:
        case Part():
            return target.text
        case Passage():
            return target.part.text[target.start : target.end]
        case Step():
            return "\n".join(_step_sections(target.first))
        case Span():
            return "\n".join(_outline(target.nodes))
        case _:
            assert_never(target)


def find(ref: str, index: RecallIndex) -> Target:
    if target := index.targets.get(ref):
        return target
    if (older := index.older_refs.get(ref)) and not older[0].on_surface:
        return older[1]
    raise UnknownRefError(ref) if ANY_REF.fullmatch(ref) else NotARefError


def page(ref: str, index: RecallIndex, offset: int, limit: int) -> Page:
    text, end = read(ref, index), offset + limit
    if offset > len(text):
        raise PastTheEndError(len(text))
    older = index.older_refs.get(ref_in(ref))
    unpruned = older[0].first_logged if older else None
    return Page(
        text=text[offset:end],
        offset=offset,
        total_length=len(text),
        next_offset=None if end >= len(text) else end,
        done=end >= len(text),
        before_pruning=[part.ref for part in unpruned.parts] if unpruned else None,
    )


def label_of(node: Node, part: Part | None = None) -> str:
    if part and part.kind is not PartKind.TEXT:
        return f"call {one_line(part.tool, 80)}" if part.tool else part.kind
    if node.role is Role.TOOL:
        return f"{'error' if node.is_error else 'result'} of {one_line(node.tool, 80) or 'a tool'}"
    if node.heading:
        return f"L{node.heading.tier} summary"
    if node.role is Role.USER and node.origin is not Origin.PROMPT:
        return one_line(node.label, 40)
    return node.role.value


def _step_sections(assistant: Node) -> Iterator[str]:
    for node in (assistant, *assistant.results):
        for part in node.parts:
            yield f"--- {label_of(node, part)}, {part.length} chars, {part.ref} ---\n{part.text}"
        if node.attachments:
            yield f"--- {label_of(node)}: {_unreadable(node)} ---"


def _outline(span: tuple[Node, ...]) -> Iterator[str]:
    """One level down. Excerpts are opened up, since only a summary adds words of its own."""
    stack = list(reversed(span))
    while stack:
        node = stack.pop()
        if node.origin in STAND_INS and node.absorbed:
            stack += reversed(node.absorbed)
        elif not node.is_empty and not (node.caller and not node.caller.on_surface):
            yield _entry(node.original)


def _entry(node: Node) -> str:
    words = one_line(node.heading.title if node.heading else node.words, _OPENING_WORDS)
    if node.role is Role.ASSISTANT:
        gist = "; ".join(filter(None, [words, *describe_outcomes(node)]))
        return f"T{node.turn} step: {gist} → {ref_of(digest_of_step(node))}"
    turns, ends = f"T{node.turn}", [part.ref for part in node.parts]
    if node.coverage:
        turns = f"T{node.coverage.first_turn}–{turns}"
        ends.append(f"(its outline: {ref_of(digest_of_span(node.absorbed))})")
    if node.attachments:
        ends.append(f"({_unreadable(node)})")
    return f"{turns} {label_of(node)}: {words} → {' '.join(ends)}"


def _unreadable(node: Node) -> str:
    kinds = ", ".join(one_line(attachment.kind, 20) for attachment in node.attachments)
    return f"not text, so not readable: {kinds}"
