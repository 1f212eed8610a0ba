"""Ranking chunks of text by BM25.

Only the likeliest chunks are split into words and scored. Within a session one scan for all terms picks them,
so there is no word index to build and the first search is as quick as the rest.
"""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, islice

from blake3 import blake3

from dsh_ebb.domain.base.text import character_start, encode
from dsh_ebb.domain.recall.searchable import Searchable
from dsh_ebb.domain.recall.terms import Term, Terms

CANDIDATES = 200
_CHUNK_BYTES = 1200
# BM25's usual constants: how soon repeats stop counting, and how much a chunk's length matters.
_K1, _B = 1.2, 0.75


@dataclass(frozen=True, slots=True)
class Chunk:
    """The bytes `[start, end)` of a source."""

    source: Searchable
    start: int
    end: int
    heading: bytes

    @property
    def data(self) -> bytes:
        return self.source.data[self.start : self.end]

    @property
    def with_its_source(self) -> bytes:
        """A file's name or a command is a good way to ask for its output."""
        return self.heading + self.source.data[self.start : self.end]


@dataclass(frozen=True, slots=True)
class Ranking:
    copies: list[list[Chunk]]
    """The best first. Each entry is one chunk with its copies."""
    weights: list[float]
    """Of each term. A rare one weighs more."""
    absent: list[Term]


@dataclass(frozen=True, slots=True)
class Survey:
    """What one corpus knows of a query's terms."""

    chunks: int
    mean_length: float
    holders: Counter[int]
    """How many chunks hold each term."""
    likeliest: Callable[[Sequence[float]], Iterable[list[Chunk]]]
    """Given the terms' weights: the candidates, best first, each with its copies."""


def rank(terms: Terms, surveys: Sequence[Survey]) -> Ranking:
    count, holders = (
        sum(survey.chunks for survey in surveys),
        sum((s.holders for s in surveys), Counter[int]()),
    )
    weights = [
        term.weight * math.log(1 + (max(0, count - holders[number]) + 0.5) / (holders[number] + 0.5))
        for number, term in enumerate(terms.all)
    ]
    mean_length = sum(survey.mean_length * survey.chunks for survey in surveys) / max(1, count)
    candidates: dict[bytes, list[Chunk]] = {}
    for copies in chain.from_iterable(islice(survey.likeliest(weights), CANDIDATES) for survey in surveys):
        candidates.setdefault(copies[0].with_its_source, []).extend(copies)

    def score(text: bytes) -> float:
        damping = _K1 * (1 - _B + _B * len(text) / mean_length)
        return sum(weights[term] * n / (n + damping) for term, n in terms.counts_in(text).items())

    scores = {text: score(text) for text in candidates}
    best = sorted(filter(scores.__getitem__, scores), key=scores.__getitem__, reverse=True)
    absent = [term for number, term in enumerate(terms.all) if not holders[number]]
    return Ranking([candidates[text] for text in best], weights, absent)


class Chunks:
    def __init__(self) -> None:
        self._copies: dict[bytes, list[Chunk]] = {}
        """By checksum, so that no text is held twice."""
        self._bytes = 0

    def add(self, source: Searchable) -> None:
        for chunk in chunks_of(source):
            text = chunk.with_its_source
            copies = self._copies.setdefault(blake3(text).digest(16), [])
            self._bytes += 0 if copies else len(text)
            copies.append(chunk)

    def survey(self, terms: Terms, among: Collection[Searchable] | None) -> Survey:
        texts = list(reversed(self._copies.values()))  # So that a tie goes to the newest.
        if among is not None:
            texts = list(filter(None, ([c for c in copies if c.source in among] for copies in texts)))
        held = [terms.likely_in(copies[0].with_its_source) for copies in texts]

        def likeliest(weights: Sequence[float]) -> list[list[Chunk]]:
            rough = [sum(map(weights.__getitem__, numbers)) for numbers in held]
            best = heapq.nlargest(CANDIDATES, compress(range(len(texts)), rough), key=rough.__getitem__)
            return [texts[index] for index in best]

        mean_length = self._bytes / max(1, len(self._copies))
        return Survey(len(texts), mean_length, Counter(chain.from_iterable(held)), likeliest)


def chunks_of(source: Searchable) -> Iterator[Chunk]:
    """Whole lines. A line that is too long is cut at a space, or else between two characters."""
    data, start, heading = source.data, 0, encode(f"{source.about}\n")
    while start < len(data):
        end = start + _CHUNK_BYTES
        if end < len(data):
            earliest = start + _CHUNK_BYTES // 4
            end = data.rfind(b"\n", earliest, end) + 1 or data.rfind(b" ", earliest, end) + 1 or end
            end = character_start(data, end)
        yield Chunk(source, start, min(end, len(data)), heading)
        start = end
