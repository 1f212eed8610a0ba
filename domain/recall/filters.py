"""Narrowing a search by source, by turn and by ref."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import assert_never

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.conversation.nodes import Part
from dsh_ebb.domain.recall.index import Call, Image, Span, Step, Target, Text
from dsh_ebb.domain.recall.sources import Source

_KINDS = frozenset({"user", "assistant", "reasoning", "summary", "call", "result", "error"})
_SYNONYMS = {"prompt": "user", "answer": "assistant", "output": "result", "thinking": "reasoning"}
_TURNS = re.compile(r"t?(?P<first>\d{1,9})?(?P<through>(?:-|–|~|\.\.|:|to)t?(?P<last>\d{1,9})?)?")


class BadTurnsError(RefusedError):
    pass


@dataclass(frozen=True)
class Filters:
    source: str = ""
    turns: str = ""
    ref: str = ""

    def __bool__(self) -> bool:
        return bool(self.source.strip() or self.turns.strip() or self.ref.strip())


def from_source(sources: Sequence[Source], wanted: str) -> list[Source]:
    """Every word must fit. The name of a tool or kind means just that, so `read` does not find README."""
    tools = {source.call.tool.casefold() for source in sources if source.call}

    def fits(source: Source, word: str) -> bool:
        if word == "failed":
            return source.has_failed
        if word in tools or word in _KINDS:
            return word in source.kind.casefold().split()
        return word in f"{source.kind} {source.about}".casefold().replace("\\", "/")

    words = wanted.casefold().replace("\\", "/").split()
    words = [word if word in tools else _SYNONYMS.get(word, word) for word in words]
    return [source for source in sources if all(fits(source, word.removeprefix("$dir")) for word in words)]


def in_turns(sources: Sequence[Source], turns: str) -> list[Source]:
    """A summary belongs to every turn that it covers."""
    ranges = [_turn_range(text) for text in re.split(r"[,，]", "".join(turns.lower().split())) if text]

    def fits(source: Source) -> bool:
        node = source.node
        since = node.coverage.first_turn if node.coverage else node.turn
        return any(first <= node.turn and since <= last for first, last in ranges)

    return list(filter(fits, sources))


def parts_under(target: Target) -> Iterator[Part]:
    match target:
        case Text():
            yield target.part
        case Call():
            yield from (target.part, *target.result.parts)
        case Image():
            yield from target.node.parts
        case Step():
            yield from (part for node in (target.first, *target.first.results) for part in node.parts)
        case Span():
            nodes = list(target.nodes)
            while nodes:
                yield from (node := nodes.pop()).parts
                nodes += node.absorbed
        case _:
            assert_never(target)


def _turn_range(text: str) -> tuple[int, int]:
    turns = _TURNS.fullmatch(text)
    if not turns or not (turns["first"] or turns["last"]):
        raise BadTurnsError
    first = int(turns["first"] or 0)
    last = int(turns["last"] or 10**9) if turns["through"] else first
    return min(first, last), max(first, last)
