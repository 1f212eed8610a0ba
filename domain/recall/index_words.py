"""The words under which the index of all sessions files a text. They are split and stemmed as `terms` are."""

import re
from typing import NamedTuple

import Stemmer

from dsh_ebb.domain.base.text import decode, encode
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
        filed = (self[encode(word)].split() for word in _WORD.findall(text))
        return [Spelling(whole, pieces or [whole]) for *pieces, whole in filed]

    def _pieces_and_whole(self, word: str) -> str:
        pieces = _PIECE.findall(word)
        return " ".join(self._stem(piece.lower()) for piece in ([*pieces, word] if pieces[1:] else pieces))

    def __missing__(self, word: bytes) -> str:
        parts = _WORD.findall(decode(word))
        filed = " ".join([self._pieces_and_whole(p) if p.isascii() else p.casefold() for p in parts])
        if len(word) <= _LONGEST_REMEMBERED:
            if len(self) >= _MOST_REMEMBERED:
                self.clear()
            self[word] = filed
        return filed
