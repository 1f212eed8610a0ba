"""Reading a ref: a text verbatim, a step as labelled text, a span as an outline."""

import re
from collections.abc import Iterator
from typing import assert_never

from dsh_ebb.domain.calls import describe_outcomes
from dsh_ebb.domain.errors import RefusedError
from dsh_ebb.domain.log import digests, sources
from dsh_ebb.domain.log.digests import ref_of
from dsh_ebb.domain.log.events import Role
from dsh_ebb.domain.log.nodes import Node, Part, digest_of_span, digest_of_step
from dsh_ebb.domain.log.surface import Surface
from dsh_ebb.domain.model import Frozen
from dsh_ebb.domain.recall.index import Passage, RecallIndex, Span, Step, Target
from dsh_ebb.domain.shake import dsh_shake
from dsh_ebb.domain.text import one_line

_OPENING_WORDS = 60
_TYPED_REF = re.compile(
    r"""\W*+(?:shake_read\s++)?(?:ref\W++)?(?:(?:shake:2:)?(?P<digits>[0-9a-f]{12})|shake:1:(?P<older>[\w:-]++))\W*+""",
    re.IGNORECASE | re.ASCII,
)


class Page(Frozen):
    """Offsets and lengths are in code points."""

    text: str
    offset: int
    total_length: int
    next_offset: int | None
    done: bool


def ref_in(typed: str) -> str:
    """A ref without the quotes, padding, label or capitals that it was copied with."""
    if not (ref := _TYPED_REF.fullmatch(typed)):
        return typed
    return digests.REF_PREFIX + ref["digits"].lower() if ref["digits"] else f"shake:1:{ref['older']}"


def read(ref: str, index: RecallIndex, surface: Surface) -> str:
    target = find(ref_in(ref), index, surface)
    match target:
        case Part():
            return target.text
        case Passage():
            return target.part.text[target.start : target.end]
        case Step():
            return "\n".join(_step_sections(target.assistant))
        case Span():
            return "\n".join(_outline(target.nodes))
        case _:
            assert_never(target)


def find(ref: str, index: RecallIndex, surface: Surface) -> Target:
    if target := index.targets.get(ref):
        return target
    if region := index.dsh_shake_regions.get(ref):
        node = surface.logged.get(region.event_seq)
        if node and not node.on_surface and (place := region.locate(node)):
            return Passage(*place)
    if digests.REF.fullmatch(ref) or dsh_shake.REF.fullmatch(ref):
        raise RefusedError(
            f"No text removed from this session matches {ref}. Check the ref, or search for the text."
        )
    raise RefusedError("That is not a ref. Copy a whole one: shake:2: and then 12 hex digits.")


def unpruned_refs(ref: str, index: RecallIndex, surface: Surface) -> list[str]:
    """dsh-shake's ref to a pruned result gives the pruned text. These give the whole."""
    region = index.dsh_shake_regions.get(ref)
    node = surface.logged.get(region.event_seq) if region else None
    return [part.ref for part in node.first_logged.parts] if node and node.first_logged else []


def page_of(text: str, offset: int, limit: int) -> Page:
    if offset > len(text):
        raise RefusedError(f"offset is past the end; the text has {len(text)} code points.")
    end = offset + limit
    done = end >= len(text)
    return Page(
        text=text[offset:end],
        offset=offset,
        total_length=len(text),
        next_offset=None if done else end,
        done=done,
    )


def label_of(node: Node, part: Part | None = None) -> str:
    if part and part.kind != "text":
        return f"call {one_line(part.tool, 80)}" if part.tool else part.kind
    if node.role is Role.TOOL:
        return f"{'error' if node.is_error else 'result'} of {one_line(node.tool, 80) or 'a tool'}"
    if node.heading:
        return f"L{node.heading.tier} summary"
    if node.role is Role.USER and not node.is_prompt:
        return one_line(node.source_kind, 40)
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
        if node.source_kind in sources.STAND_INS and node.absorbed:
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
    kinds = ", ".join(one_line(str(block.get("type")), 20) for block in node.attachments.values())
    return f"not text, so not readable: {kinds}"
