"""Literal, case-insensitive search over what has left the surface. A plain scan is fast enough."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.base.text import encode, one_line
from dsh_ebb.domain.conversation.calls import OUR_TOOLS
from dsh_ebb.domain.conversation.nodes import STAND_INS, Node, Origin, Part
from dsh_ebb.domain.recall.index import RecallIndex
from dsh_ebb.domain.recall.reading import label_of

DEFAULT_HITS = 10
MAX_HITS = 50
MAX_QUERY = 1000
_CONTEXT = 60
_SNIPPET = 200
# A snippet shows each run of these as one space.
_GAP = r"[\s\x00-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u206f\ud800-\uf8ff\ufeff]+"
_TWINS_OF_ASCII_LETTERS = [encode(letter) for letter in "İıſ\N{KELVIN SIGN}"]
_NOT_CONVERSATION = (*STAND_INS, Origin.BOOKKEEPING)


class BadQueryError(RefusedError):
    """It is blank or too long."""


class Hit(Frozen):
    """The first match in one text. Reading `ref` from `offset` starts at the match."""

    ref: str
    offset: int
    turn: int
    kind: str
    matches: int
    snippet: str


class Hits(Frozen):
    hits: list[Hit]
    more: bool


def search(index: RecallIndex, query: str, limit: int = DEFAULT_HITS, skip: int = 0) -> Hits:
    if not query.strip() or len(query) > MAX_QUERY:
        raise BadQueryError
    found = list(islice(_hits(index, query), skip, skip + limit + 1))
    return Hits(hits=found[:limit], more=len(found) > limit)


class _Needle:
    """Matches any of the spellings, whatever the case and the white space."""

    def __init__(self, *spellings: str) -> None:
        # A snippet that was cut short ends with an ellipsis, which the text does not have.
        phrases = {tuple((text.strip().removesuffix("…") or text).split()) for text in spellings}
        patterns = (_GAP.join(map(re.escape, words)) for words in phrases)
        self.pattern = re.compile("|".join(patterns), re.IGNORECASE)
        # Bytes fold only ASCII, so a query with other cased letters is sifted by its longest caseless run.
        self._sieves = {encode(max(_runs_without_foreign_case(words), key=len)).lower() for words in phrases}

    def may_be_in(self, data: bytes) -> bool:
        lowered = data.lower()
        if any(map(lowered.__contains__, self._sieves)):
            return True
        return not data.isascii() and any(map(data.__contains__, _TWINS_OF_ASCII_LETTERS))


def _runs_without_foreign_case(words: tuple[str, ...]) -> list[str]:
    kept = (char if char.isascii() or char.lower() == char.upper() else " " for char in " ".join(words))
    return "".join(kept).split(" ")


def _hits(index: RecallIndex, query: str) -> Iterator[Hit]:
    in_text = _Needle(query)
    # Arguments are logged as JSON, where quotes, backslashes and line breaks are escaped.
    in_json = _Needle(query, json.dumps(query)[1:-1], json.dumps(query, ensure_ascii=False)[1:-1])
    matched: set[Node] = set()
    for node in sorted(index.removed, key=lambda node: (-node.turn, -node.original.seq, node.seq)):
        repeats_a_hit = node.first_logged in matched
        if repeats_a_hit or node.is_placeholder or node.origin in _NOT_CONVERSATION:
            continue
        for part in node.parts:
            needle = in_json if part.tool else in_text
            if needle.may_be_in(part.data) and (hit := _hit(node, part, needle)):
                matched.add(node)
                yield hit


def _hit(node: Node, part: Part, needle: _Needle) -> Hit | None:
    if (part.tool or node.tool) in OUR_TOOLS:
        return None
    text = part.text
    if not (first := needle.pattern.search(text)):
        return None
    return Hit(
        ref=part.ref,
        offset=first.start(),
        turn=node.turn,
        kind=label_of(node, part),
        matches=sum(1 for _ in needle.pattern.finditer(text, first.start())),
        snippet=one_line(text[max(0, first.start() - _CONTEXT) : first.end() + 2 * _CONTEXT], _SNIPPET),
    )
