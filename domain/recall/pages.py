"""One page of the text behind a ref: by offset or by lines, and never more than the context can take."""

import math
import re
from dataclasses import dataclass

from pydantic import Field

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.base.frozen import Frozen, Json
from dsh_ebb.domain.base.text import character_start, decode, encode
from dsh_ebb.domain.conversation.tokens import utf16_length
from dsh_ebb.domain.recall.catalog import Catalog
from dsh_ebb.domain.recall.changes import Change, FileChanges
from dsh_ebb.domain.recall.index import Call, Image, Step, Target, Text
from dsh_ebb.domain.recall.reading import text_of
from dsh_ebb.domain.recall.sources import Source, sources_of

_LINES = re.compile(
    r"(?:lines?|l)? ?(?P<first>\d{1,9})(?P<through>(?: ?(?:-|–|\.\.|:|,|to) ?| )l?(?P<last>\d{1,9})?)?"
    r"|- ?(?P<tail>\d{1,9})"
)
_HEADER_TOKENS = 100
_LEAST_TOKENS = 64


@dataclass
class PastTheEndError(RefusedError):
    length: int


@dataclass
class NoSuchLinesError(RefusedError):
    lines: int


@dataclass(frozen=True)
class Room:
    """In tokens."""

    in_context: int | None
    before_spill: int


class Page(Frozen):
    """Offsets and lengths are in code points."""

    text: str
    offset: int
    total_length: int
    next_offset: int | None
    done: bool
    """It reaches the end of the text, or of the lines that were asked for."""
    first_line: int
    last_line: int
    total_lines: int
    turn: int | None = None
    source: str | None = None
    stale: Change | None = None
    image: Json | None = Field(default=None, exclude_if=lambda image: not image)
    """The block as DSH logged it, if the ref is an image's."""
    before_pruning: list[str] | None = Field(default=None, exclude_if=lambda refs: not refs)
    """An older ref to a pruned result gives the pruned text. These refs give the whole."""
    session: str | None = Field(default=None, exclude_if=lambda session: session is None)
    """Given if the text is another session's."""


def page(catalog: Catalog, ref: str, target: Target, offset: int, lines: str, limit: int, room: Room) -> Page:
    text = text_of(target)
    if offset > len(text):
        raise PastTheEndError(len(text))
    start, stop = range_of_lines(text, lines)
    start = min(max(start, offset), stop)
    shown = _fitting(text[start : min(stop, start + limit)], room)
    end, first_line = start + len(shown), text.count("\n", 0, start) + 1
    sources = _sources_behind(target, catalog.files)
    older = catalog.index.older_refs.get(ref)
    unpruned = older.node.first_logged if older else None
    return Page(
        text=shown,
        offset=start,
        total_length=len(text),
        next_offset=None if end >= stop else end,
        done=end >= stop,
        first_line=first_line,
        last_line=first_line + _count_lines(shown) - 1,
        total_lines=_count_lines(text),
        turn=sources[0].node.turn if sources else None,
        source=sources[0].description if len(sources) == 1 else None,
        stale=next(filter(None, (source.stale for source in sources)), None),
        image=target.attachment.logged if isinstance(target, Image) else None,
        before_pruning=[part.ref for part in unpruned.parts] if unpruned else None,
    )


def range_of_lines(text: str, lines: str) -> tuple[int, int]:
    """The offsets of `120-160`, `120-`, `120` or, for the last fifty, `-50`. With no lines it is all."""
    if not lines.strip():
        return 0, len(text)
    total, wanted = _count_lines(text), _LINES.fullmatch(" ".join(lines.lower().split()))
    if not wanted:
        raise NoSuchLinesError(total)
    if wanted["tail"]:
        first, last = max(1, total - int(wanted["tail"]) + 1), total
    else:
        first = max(1, int(wanted["first"]))
        last = int(wanted["last"] or total) if wanted["through"] else first
    if first > min(last, total):
        raise NoSuchLinesError(total)
    return _start_of_line(text, first), _start_of_line(text, last + 1)


def _start_of_line(text: str, number: int) -> int:
    pieces = text.split("\n", number - 1)
    return len(text) - len(pieces[-1]) if len(pieces) == number else len(text)


def _count_lines(text: str) -> int:
    return text.count("\n") + (not text.endswith("\n"))


def _fitting(text: str, room: Room) -> str:
    if room.in_context is not None:
        # Counting bytes for units is never less, and does not take Chinese for cheaper than it is.
        data = encode(text)
        text = decode(data[: character_start(data, _most_units(room.in_context))])
    most = _most_units(room.before_spill)
    while (excess := utf16_length(text) - most) > 0:
        text = text[: -math.ceil(excess / 2)]  # A character is one unit or two.
    return text


def _most_units(tokens: int) -> int:
    """DSH takes four UTF-16 units for a token."""
    return 4 * max(_LEAST_TOKENS, tokens - _HEADER_TOKENS)


def _sources_behind(target: Target, files: FileChanges) -> list[Source]:
    match target:
        case Text():
            return [source for source in sources_of(target.node, files) if source.part is target.part]
        case Call():
            return [Source(target.result, target.part, target.part, target.result, files)]
        case Step():
            return sources_of(target.first, files)
        case Image():
            return sources_of(target.node, files)[:1]
    return []
