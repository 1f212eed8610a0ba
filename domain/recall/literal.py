"""Finding a query as it is written, whatever the case, the white space and the line numbers between."""

import json
import re

import re2

# A snippet shows each run of these as one space.
_BLANK = r"[\s\x00-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u206f\ud800-\uf8ff\ufeff]"
# DSH's file tools begin each line with its number, and then a colon or a tab.
_GAP = rf"(?-i:(?<=\n) *+\d++(?::|(?=\t))|{_BLANK})+"


class Needle:
    """Matches any of the spellings."""

    def __init__(self, *spellings: str) -> None:
        phrases = dict.fromkeys(map(_words_of, spellings))
        self._pattern = "|".join(_GAP.join(map(re.escape, words)) for words in phrases)
        self._sieve = re2.compile(f"(?is){'|'.join(map(_loose_pattern, phrases))}".encode())

    def places_in(self, text: str) -> list[tuple[int, int]]:
        return [match.span() for match in re.finditer(self._pattern, text, re.IGNORECASE)]

    def may_be_in(self, data: bytes) -> bool:
        """A quick check on the bytes, which spares most texts the decoding and the exact pattern."""
        return self._sieve.search(data) is not None


def needle_in_json(query: str) -> Needle:
    """Arguments are logged as JSON, where quotes, backslashes and line breaks are escaped."""
    return Needle(query, json.dumps(query)[1:-1], json.dumps(query, ensure_ascii=False)[1:-1])


def _words_of(query: str) -> tuple[str, ...]:
    # A snippet that was cut short ends with an ellipsis, which the text does not have.
    query = query.strip().removesuffix("…") or query.strip()
    # A gap matches blanks too, so blank words between gaps would make the pattern backtrack for minutes.
    return tuple(word for word in query.split() if not re.fullmatch(f"{_BLANK}+", word)) or (query,)


def _loose_pattern(words: tuple[str, ...]) -> str:
    """RE2 and Python fold a few letters differently, so this keeps only what both read alike."""
    kept = (char if _is_read_alike(char) else " " for char in " ".join(words))
    return ".*".join(re2.escape(run).replace("I", "i") for run in "".join(kept).split()).replace("i", "[iİı]")


def _is_read_alike(char: str) -> bool:
    return char.isprintable() and (char.isascii() or char.lower() == char.upper())
