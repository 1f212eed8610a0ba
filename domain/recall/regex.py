"""Regular expressions from a model. RE2 runs them in linear time, so none can stall the engine."""

import re
from dataclasses import dataclass
from itertools import islice

import re2

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.base.text import character_start, decode, encode

MAX_MATCHES = 100
"""In one text. Counting stops there."""
_MAX_MEMORY = 2**20
# A file's lines begin after the numbers that DSH puts in front of them, and may end as on Windows.
_ANCHORS = {"^": r"(?:^(?:\d+: | *\d+\t)?)", "$": r"(?:\r?$)"}
# Quotes, escapes and classes are passed over whole, since `^` and `$` are no anchors there.
_SYNTAX = re.compile(
    r"\\Q.*?(?:\\E|\Z)|\\[pP]\{\^|\\.|\[\^?+\]?+(?:\[:\^?\w+:\]|\\.|[^]])*+\]|[$^]", re.DOTALL
)


@dataclass
class BadRegexError(RefusedError):
    fault: str


class Regex:
    def __init__(self, pattern: str) -> None:
        options = re2.Options()
        options.case_sensitive, options.log_errors, options.max_mem = False, False, _MAX_MEMORY
        anchored = _SYNTAX.sub(lambda piece: _ANCHORS.get(piece[0], piece[0]), pattern)
        try:
            self._pattern = re2.compile(encode(f"(?m){anchored}"), options)
        except re2.error as error:
            raise BadRegexError(error.args[0].decode(errors="replace").partition(":")[0]) from None

    def places_in(self, data: bytes) -> list[tuple[int, int]]:
        """The start and end of each match, in code points."""
        places, byte, offset = [], 0, 0
        for match in islice(self._pattern.finditer(data), MAX_MATCHES):
            # `\C` can match part of a character.
            start, end = (character_start(data, position) for position in match.span())
            offset += len(decode(data[byte:start]))
            places.append((offset, offset + len(decode(data[start:end]))))
            byte = start
        return places
