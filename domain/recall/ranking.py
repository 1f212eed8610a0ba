"""Ranking chunks of text by BM25.

There is no word index to build, so the first search is as quick as the rest. One scan for all terms picks the
likeliest chunks, and only those are split into words and scored.
"""

import heapq
import math
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, compress

from blake3 import blake3

from dsh_ebb.domain.base.text import character_start
from dsh_ebb.domain.recall.sources import Source
from dsh_ebb.domain.recall.terms import Term, Terms

CANDIDATES = 200
_CHUNK_BYTES = 1200
# BM25's usual constants: how soon repeats stop counting, and how much a chunk's length matters.
_K1, _B = 1.2, 0.75


@dataclass(frozen=True, slots=True)
class Chunk:
    """The bytes `[start, end)` of a source."""

    source: Source
    start: int
    end: int

    @property
    def data(self) -> bytes:
        return self.source.data[self.start : self.end]

    @property
    def with_its_source(self) -> bytes:
        """A file's name or a command is a good way to ask for its output."""
        return self.source.heading + self.source.data[self.start : self.end]


@dataclass(frozen=True, slots=True)
class Ranking:
    copies: list[list[Chunk]]
    """The best first. Each entry is one chunk with its copies."""
    weights: list[float]
    """Of each term. A rare one weighs more."""
    absent: list[Term]


class Chunks:
    def __init__(self) -> None:
        self._copies: dict[bytes, list[Chunk]] = {}
        """By checksum, so that no text is held twice."""
        self._bytes = 0

    def add(self, source: Source) -> None:
        for chunk in _chunks_of(source):
            text = chunk.with_its_source
            copies = self._copies.setdefault(blake3(text).digest(16), [])
            self._bytes += 0 if copies else len(text)
            copies.append(chunk)

    def rank(self, terms: Terms, among: Collection[Source] | None) -> Ranking:
        texts = list(reversed(self._copies.values()))  # So that a tie goes to the newest.
        if among is not None:
            texts = list(filter(None, ([c for c in copies if c.source in among] for copies in texts)))
        held = [terms.likely_in(copies[0].with_its_source) for copies in texts]
        holders = Counter(chain.from_iterable(held))
        weights = [
            term.weight * math.log(1 + (len(texts) - holders[number] + 0.5) / (holders[number] + 0.5))
            for number, term in enumerate(terms.all)
        ]
        rough = [sum(map(weights.__getitem__, numbers)) for numbers in held]
        likeliest = heapq.nlargest(CANDIDATES, compress(range(len(texts)), rough), key=rough.__getitem__)
        mean_length = self._bytes / max(1, len(self._copies))

        def score(text: bytes) -> float:
            damping = _K1 * (1 - _B + _B * len(text) / mean_length)
            counts = terms.counts_in(text)
            return sum(weights[term] * count / (count + damping) for term, count in counts.items())

        scores = {index: score(texts[index][0].with_its_source) for index in likeliest}
        best = sorted(filter(scores.__getitem__, scores), key=scores.__getitem__, reverse=True)
        absent = [term for number, term in enumerate(terms.all) if not holders[number]]
        return Ranking([texts[index] for index in best], weights, absent)


def _chunks_of(source: Source) -> Iterator[Chunk]:
    """Whole lines. A line that is too long is cut at a space, or else between two characters."""
    data, start = source.data, 0
    while start < len(data):
        end = start + _CHUNK_BYTES
        if end < len(data):
            earliest = start + _CHUNK_BYTES // 4
            end = data.rfind(b"\n", earliest, end) + 1 or data.rfind(b" ", earliest, end) + 1 or end
            end = character_start(data, end)
        yield Chunk(source, start, min(end, len(data)))
        start = end
