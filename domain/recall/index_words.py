"""The words under which the index of all sessions files a text. They are split and stemmed as `terms` are."""

import re

import Stemmer

from dsh_ebb.domain.base.text import decode
from dsh_ebb.domain.recall.terms import PIECE, UNSPACED

_ONLY_WORDS = bytes(byte if byte > 127 or bytes([byte]).isalnum() else ord(" ") for byte in range(256))
_WORD = re.compile(rf"[{UNSPACED}]|{PIECE}|[^\W\x00-\x7f{UNSPACED}]+")
_LONGEST_REMEMBERED, _MOST_REMEMBERED = 40, 200_000


class IndexWords(dict[bytes, str]):
    """It remembers how it filed each short word, since most words come again."""

    def __init__(self) -> None:
        self._stem = Stemmer.Stemmer("english", 0).stemWord

    def of(self, data: bytes) -> str:
        """In order, with spaces between. Each Chinese character is a word, so that a phrase finds any run."""
        return " ".join(map(self.__getitem__, data.translate(_ONLY_WORDS).split()))

    def pieces_of(self, text: str) -> list[str]:
        return [
            self._stem(word.lower()) if word.isascii() else word.casefold() for word in _WORD.findall(text)
        ]

    def __missing__(self, word: bytes) -> str:
        pieces = self.pieces_of(decode(word))
        if len(pieces) > 1 and word.isalpha():
            pieces.append(self._stem(word.decode().lower()))  # So that `typeerror` finds `TypeError`.
        filed = " ".join(pieces)
        if len(word) <= _LONGEST_REMEMBERED:
            if len(self) >= _MOST_REMEMBERED:
                self.clear()
            self[word] = filed
        return filed
