"""Reading a ref: a text verbatim, a call or a step as labelled text, a span as an outline."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import assert_never

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.base.text import one_line
from dsh_ebb.domain.conversation.calls import describe_call, describe_outcomes
from dsh_ebb.domain.conversation.nodes import (
    STAND_INS,
    Node,
    Origin,
    Part,
    PartKind,
    Role,
    digest_of_span,
    digest_of_step,
    ref_of_call,
)
from dsh_ebb.domain.conversation.refs import ANY_REF, ref_of
from dsh_ebb.domain.conversation.stand_ins import summarised_by
from dsh_ebb.domain.conversation.surface import Surface
from dsh_ebb.domain.recall.arguments import decoded_arguments
from dsh_ebb.domain.recall.index import Call, Image, RecallIndex, Span, Step, Target, Text

_OPENING_WORDS = 60


class NotARefError(RefusedError):
    pass


@dataclass
class UnknownRefError(RefusedError):
    ref: str


def find(ref: str, index: RecallIndex) -> Target:
    if target := index.targets.get(ref):
        return target
    if (older := index.older_refs.get(ref)) and not older.node.on_surface:
        return older
    raise UnknownRefError(ref) if ANY_REF.fullmatch(ref) else NotARefError


def find_anywhere(ref: str, index: RecallIndex, surface: Surface) -> Target:
    """What is still in the context is not in the index, but has the ref that it would leave with."""
    try:
        return find(ref, index)
    except UnknownRefError:
        for node in reversed(surface):
            if part := next((part for part in node.parts if part.ref == ref), None):
                return Text(node, part, 0, part.length)
            if node.call and ref_of_call(node) == ref:
                return Call(node.call, node.original)
        raise


def text_of(target: Target) -> str:
    match target:
        case Text():
            return target.part.text[target.start : target.end]
        case Call():
            # The arguments come first, so that an offset into them is an offset into this text.
            logged = f"--- end of the arguments; as logged, they are {target.part.ref} ---"
            return "\n".join([decoded_arguments(target.part), logged, *_sections(target.result)])
        case Image():
            return f"{target.attachment.caption}, attachment {one_line(target.attachment.id, 80)}"
        case Step():
            nodes = (target.first, *target.first.results)
            return "\n".join(section for node in nodes for section in _sections(node))
        case Span():
            return "\n".join(_outline(target.nodes))
        case _:
            assert_never(target)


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


def source_of(node: Node, part: Part | None, workspace: str) -> str:
    """The call that a text belongs to, such as `read src/app.py`, or else who wrote it."""
    call = part if part and part.tool else node.call
    return describe_call(call, workspace) if call else label_of(node, part)


def _sections(node: Node) -> Iterator[str]:
    for part in node.parts:
        yield f"--- {label_of(node, part)}, {part.length} chars, {part.ref} ---\n{part.text}"
    if node.attachments:
        yield f"--- {label_of(node)}: {_attachments(node)} ---"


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
        ends.append(f"(its outline: {ref_of(digest_of_span(summarised_by(node)))})")
    if node.attachments:
        ends.append(f"({_attachments(node)})")
    return f"{turns} {label_of(node)}: {words} → {' '.join(ends)}"


def _attachments(node: Node) -> str:
    images = [f"{image.caption} → {node.ref_of_image(image)}" for image in node.images]
    kinds = ", ".join(one_line(other.kind, 20) for other in node.attachments if other.kind != "image")
    return "; ".join(images + [f"not text, so not readable: {kinds}"] * bool(kinds))
