"""The words under which the index of all sessions files a text. They are split and stemmed as `terms` are."""

import re
from typing import NamedTuple

import Stemmer

from dsh_ebb.domain.base.text import decode
from dsh_ebb.domain.recall.terms import PIECE, UNSPACED

_ONLY_WORDS = bytes(byte if byte > 127 or bytes([byte]).isalnum() else ord(" ") for byte in range(256))
_WORD = re.compile(rf"[{UNSPACED}]|[A-Za-z]+|[0-9]+|[^\W\x00-\x7f{UNSPACED}]+")
_PIECE = re.compile(PIECE)
_LONGEST_REMEMBERED, _MOST_REMEMBERED = 40, 200_000


class Spelling(NamedTuple):
    """A word is filed both ways, so that `typeerror` and `error` each find `TypeError`."""

    whole: str
    pieces: list[str]
    """Unlike the whole, these depend on its case."""


class IndexWords(dict[bytes, str]):
    """It remembers how it filed each short word, since most words come again."""

    def __init__(self) -> None:
        self._stem = Stemmer.Stemmer("english", 0).stemWord

    def of(self, data: bytes) -> str:
        """In order, with spaces between. Each Chinese character is a word, so that a phrase finds any run."""
        return " ".join(map(self.__getitem__, data.translate(_ONLY_WORDS).split()))

    def spellings_in(self, text: str) -> list[Spelling]:
        return list(map(self._spelling, _WORD.findall(text)))

    def _spelling(self, word: str) -> Spelling:
        if not word.isascii():
            return Spelling(word.casefold(), [word.casefold()])
        return Spelling(self._stem(word.lower()), [self._stem(p.lower()) for p in _PIECE.findall(word)])

    def __missing__(self, word: bytes) -> str:
        filed = " ".join(
            " ".join([*pieces, whole]) if len(pieces) > 1 else whole
            for whole, pieces in self.spellings_in(decode(word))
        )
        if len(word) <= _LONGEST_REMEMBERED:
            if len(self) >= _MOST_REMEMBERED:
                self.clear()
            self[word] = filed
        return filed
