"""What an excerpt says: the assistant's words, and a line with a ref for everything else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dsh_ebb.domain.base.text import one_line
from dsh_ebb.domain.conversation.calls import failure_of, note_on_cut_output, subject_of
from dsh_ebb.domain.conversation.nodes import (
    RELAYED,
    Node,
    Origin,
    Part,
    PartKind,
    digest_of_step,
    ref_of_call,
)
from dsh_ebb.domain.conversation.paths import folder_worth_naming, is_absolute, relative_to
from dsh_ebb.domain.conversation.refs import ref_of
from dsh_ebb.domain.conversation.regions import Region
from dsh_ebb.domain.conversation.subjects import Subject
from dsh_ebb.domain.shake.plain import without_blocks

_FOLDER = "$DIR"


@dataclass(slots=True)
class CallLine:
    """It is worded late, because how short its path can be depends on the other lines."""

    subject: Subject
    ending: str


Line = str | CallLine


def lines_of(first: Node, regions: Sequence[Region]) -> Iterator[Line]:
    """For a step, a report, a program's images or an earlier excerpt. No line quotes a tool's output."""
    if first.origin is Origin.EXCERPT:
        yield first.words
    elif first.origin in RELAYED:
        is_report = first.origin is Origin.REPORT
        what = f"report from agent {one_line(first.name, 80)}" if is_report else "shown by a program"
        yield f"- {what}, {first.length} chars → {ref_of(digest_of_step(first))}"
    else:
        results = {result.call: result for result in first.results}
        for part in first.parts:
            if part.kind is PartKind.CALL:
                yield _call_line(part, results[part])
                yield from _image_lines(results[part])
            elif part.kind is PartKind.REASONING:
                yield f"- reasoning → {part.ref}" if part.length else ""
            else:
                yield without_blocks(part, regions)
    yield from _image_lines(first)


def body_of(lines: Sequence[Line], workspace: str) -> str:
    """A path is relative to the workspace or, outside it, to a folder that the first line names."""
    paths = {line.subject.path for line in lines if isinstance(line, CallLine)}
    short = {path: relative_to(workspace, path) for path in paths}
    calls = (line.subject.path for line in lines if isinstance(line, CallLine))
    outside = [path for path in calls if short[path] == path and is_absolute(path) and path.isprintable()]
    folder = folder_worth_naming(outside, len(_FOLDER)) if len(outside) > 1 else ""
    for path in outside:
        if (rest := relative_to(folder, path)) != path:
            short[path] = f"{_FOLDER}/{rest}"
    worded = (
        line if isinstance(line, str) else f"- {line.subject.describe(short[line.subject.path])}{line.ending}"
        for line in lines
    )
    return "\n".join(filter(str.strip, [f"{_FOLDER} is {folder}" if folder else "", *worded]))


def _call_line(call: Part, result: Node) -> CallLine:
    subject, failure = subject_of(call), failure_of(result)
    # The answer to a write only confirms it, so its size says nothing.
    size = "" if subject.is_file_write else f"{result.length} chars"
    notes = "; ".join(filter(None, [failure, size, note_on_cut_output(result)]))
    return CallLine(subject, f"{f' ({notes})' if notes else ''} → {ref_of_call(result)}")


def _image_lines(node: Node) -> list[str]:
    return [f"- {image.caption} → {node.ref_of_image(image)}" for image in node.images]
