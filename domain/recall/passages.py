"""Choosing the lines that a hit shows: those that match, and as many of their neighbours as fit."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.base.text import decode, encode
from dsh_ebb.domain.recall.ranking import Chunk
from dsh_ebb.domain.recall.terms import Terms

Place = tuple[int, int]
"""A start and an end, in code points."""

_MOST_PLACES = 12
_LINES_AFTER_FOR_ONE_BEFORE = 3
_LINE_NUMBER = re.compile(r"^ *\d+(?::(?!\d)|\t)|^[+-](?!\d)", re.MULTILINE)
_SENTENCE = re.compile(r"[^\n]{1,300}(?:\n|\Z)|[^\n]{60,300}?(?:[.!?;] |[。！？；])|[^\n]{1,300}|\n")


class Passage(Frozen):
    """Whole lines. Only a line that is too long is cut, and then `…` marks the cut."""

    line: int
    """The number of its first line, as `lines` counts."""
    text: str

    @property
    def content(self) -> list[str]:
        """Its lines without what differs between copies: line numbers, a diff's marks and indentation."""
        return [line for line in map(str.strip, _LINE_NUMBER.sub("", self.text).split("\n")) if line]


def passages_around(text: str, places: Iterable[Place], room: int) -> list[Passage]:
    """About `room` code points in all. The places come in the order of their importance."""
    spans: list[Place] = []
    for place, _ in zip(places, range(_MOST_PLACES), strict=False):
        wider = _merged([*spans, _lines_at(text, place, room)])
        if not spans or _length(wider) <= room:
            spans = wider
    while (wider := _grown(text, spans, room)) != spans:
        spans = wider
    return [_passage(text, start, end) for start, end in spans]


def best_places(chunk: Chunk, terms: Terms, weights: Sequence[float]) -> list[Place]:
    """The lines of a chunk that hold terms. A term counts for less each time that a line has shown it."""
    lines = _SENTENCE.findall(decode(chunk.data))
    starts = list(accumulate(map(len, lines), initial=len(decode(chunk.source.data[: chunk.start]))))
    held = {n: counts for n, line in enumerate(lines) if (counts := terms.counts_in(encode(line)))}
    worth, places = list(weights), []
    while held:
        best = max(held, key=lambda n: sum(worth[term] for term in held[n]))
        for term in held.pop(best):
            worth[term] /= 2
        places.append((starts[best], starts[best] + len(lines[best].rstrip("\n"))))
    return places or [(starts[0], starts[0])]


def _lines_at(text: str, place: Place, room: int) -> Place:
    start, end = place
    first, last = text.rfind("\n", 0, start) + 1, _line_end(text, max(start, end - 1))
    if last - first <= room:
        return first, last
    first = max(first, start - max(0, room - (end - start)) // 3)
    return first, min(last, first + room)


def _grown(text: str, spans: list[Place], room: int) -> list[Place]:
    """Each span takes more lines on either side, where that fits."""
    for line in list(_neighbours(text, spans)):
        if _length(wider := _merged([*spans, line])) <= room:
            spans = wider
    return spans


def _neighbours(text: str, spans: list[Place]) -> Iterator[Place]:
    """What follows a match is the more telling: the body of a function, or the detail of an error."""
    for start, end in spans:
        for _ in range(_LINES_AFTER_FOR_ONE_BEFORE):
            if end < len(text):
                end = _line_end(text, end + 1)
                yield start, end
        if start:
            yield text.rfind("\n", 0, start - 1) + 1, start


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end


def _merged(spans: list[Place]) -> list[Place]:
    merged: list[Place] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _length(spans: list[Place]) -> int:
    return sum(end - start for start, end in spans)


def _passage(text: str, start: int, end: int) -> Passage:
    before = "…" if start and text[start - 1] != "\n" else ""
    after = "…" if end < len(text) and text[end] != "\n" else ""
    return Passage(line=text.count("\n", 0, start) + 1, text=before + text[start:end] + after)
