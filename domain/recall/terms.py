"""The words of a query, and how often a text holds each.

Identifiers are split, English words are compared by their stems, and Chinese, which has no spaces, by each
pair of neighbouring characters.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

import re2
import Stemmer

from dsh_ebb.domain.base.text import encode

MAX_TERMS = 40
UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
_LETTER = rf"[^\W{UNSPACED}]"
_TOKEN = re.compile(rf"(?P<unspaced>[{UNSPACED}]+)|{_LETTER}+(?:[./:-]{_LETTER}+)*")
PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+"
"""Of an identifier."""
_PIECE = re.compile(PIECE.encode())
_OPTIONS = re2.Options()
_OPTIONS.case_sensitive = False
_ONLY_WORDS = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256))
_WEIGHT_OF_A_PIECE = 0.5
"""The pieces of one identifier should not outvote the other words."""


@dataclass(frozen=True, slots=True)
class Term:
    word: str
    needles: tuple[bytes, ...]
    """A text with the term holds one of these, once its ASCII letters are lowered."""
    stem: bytes | None = None
    """Without a stem, every occurrence of a needle counts."""
    weight: float = 1


class Terms:
    def __init__(self, query: str) -> None:
        self._stemmer = Stemmer.Stemmer("english")
        heaviest_first = sorted(self._terms_in(query), key=lambda term: -term.weight)
        distinct: dict[object, Term] = {}
        for term in heaviest_first:
            distinct.setdefault(term.stem or term.needles, term)
        self.all: Sequence[Term] = list(distinct.values())[:MAX_TERMS]
        self._exact = [(number, term.needles) for number, term in enumerate(self.all) if not term.stem]
        self._by_stem = {term.stem: number for number, term in enumerate(self.all) if term.stem}
        self._stemmed_in = cache(self._find_stemmed)
        self._scanner = re2.Set.SearchSet(_OPTIONS)
        for term in self.all:
            self._scanner.Add(re2.escape(term.needles[0]))
        self._scanner.Compile()

    def likely_in(self, data: bytes) -> list[int]:
        """The terms that the text holds, if only inside another word. This is far quicker than counting."""
        return self._scanner.Match(data) or []

    def counts_in(self, data: bytes) -> Counter[int]:
        """By the position of each term in `all`."""
        counts = Counter(chain.from_iterable(map(self._stemmed_in, data.translate(_ONLY_WORDS).split())))
        lowered = data.lower()
        for number, needles in self._exact:
            if count := sum(map(lowered.count, needles)):
                counts[number] = count
        return counts

    def _find_stemmed(self, word: bytes) -> list[int]:
        stems = self._stemmer.stemWords(map(bytes.lower, _PIECE.findall(word)))
        return [self._by_stem[stem] for stem in stems if stem in self._by_stem]

    def _terms_in(self, query: str) -> Iterator[Term]:
        for token in _TOKEN.finditer(query):
            word = token[0]
            if token["unspaced"]:
                yield from (_exact(word[start : start + 2]) for start in range(max(1, len(word) - 1)))
            elif not word.isascii():
                yield _exact(word)
            elif len(pieces := _PIECE.findall(word.encode())) == 1:
                yield self._stemmed(pieces[0], 1)
            else:
                yield _exact(word)
                yield from (self._stemmed(piece, _WEIGHT_OF_A_PIECE) for piece in pieces)

    def _stemmed(self, piece: bytes, weight: float) -> Term:
        word = piece.decode().lower()
        stem = self._stemmer.stemWord(word)
        # What all forms share: "quer" of "query" and "queries", and "clos" of "close" and "closing".
        shared = stem[:-1] if len(stem) > 2 and stem.endswith(("e", "i")) else stem
        while not word.startswith(shared):
            shared = shared[:-1]
        return Term(word, (shared.encode(),), stem.encode(), weight)


def _exact(word: str) -> Term:
    spellings = (word.lower(), word, word.title(), word.upper())
    return Term(word, tuple(dict.fromkeys(encode(spelling).lower() for spelling in spellings)))
