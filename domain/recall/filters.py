"""Narrowing a search by source, by turn and by ref."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import assert_never

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.conversation.nodes import Part
from dsh_ebb.domain.recall.index import Call, Image, Span, Step, Target, Text
from dsh_ebb.domain.recall.searchable import Searchable

Test = Callable[[Searchable], bool]

_KINDS = frozenset({"user", "assistant", "reasoning", "summary", "call", "result", "error"})
_SYNONYMS = {"prompt": "user", "answer": "assistant", "output": "result", "thinking": "reasoning"}
_COMMA = re.compile(r"[,，]")
_SHORTENING = re.compile(r"…|\$dir|(?<!\S)\./")
_SPACE_BETWEEN_TURNS = re.compile(r"(?<=\d)\s+(?=t?\d)")
_TURNS = re.compile(r"(?:turns?|t)?(?P<first>\d{1,9})?(?P<through>(?:-|–|~|\.\.|:|to)t?(?P<last>\d{1,9})?)?")


class BadTurnsError(RefusedError):
    pass


@dataclass(frozen=True)
class Filters:
    source: str = ""
    turns: str = ""
    ref: str = ""

    def __bool__(self) -> bool:
        return bool(self.source.strip() or self.turns.strip() or self.ref.strip())

    def test(self, tools: Iterable[str], workspace: str) -> Test:
        """For `source` and `turns`. `tools` are those that the searched texts come from."""
        tests = [_from_source(self.source, tools, workspace)] if self.source.strip() else []
        tests += [_in_turns(self.turns)] if self.turns.strip() else []
        return lambda text: all(test(text) for test in tests)


def _from_source(wanted: str, known_tools: Iterable[str], workspace: str) -> Test:
    """Commas part alternatives, and every word of one must fit.

    A first word that names a tool or kind means just that, so `read` does not find README. A later one may
    also be part of a command, as in `bash grep`.
    """
    tools = set(map(str.casefold, known_tools))

    def fits(source: Searchable, word: str, *, is_first: bool) -> bool:
        name = word if word in tools else _SYNONYMS.get(word, word)
        if name == "failed":
            return source.has_failed
        if name in source.kind.casefold().split():
            return True
        is_only_a_name = is_first and (name in tools or name in _KINDS)
        return not is_only_a_name and word in _plain(f"{source.kind} {source.about}")

    def fits_all(source: Searchable, words: list[str]) -> bool:
        return all(fits(source, word, is_first=not number) for number, word in enumerate(words))

    # A path may be spelled in full, or shortened as an excerpt or a hit shows it.
    inside = _plain(wanted).replace(f"{_plain(workspace)}/", "") if workspace else _plain(wanted)
    choices = [words for choice in _COMMA.split(_SHORTENING.sub("", inside)) if (words := choice.split())]
    return lambda source: any(fits_all(source, words) for words in choices)


def _in_turns(turns: str) -> Test:
    """A summary belongs to every turn that it covers."""
    listed = "".join(_SPACE_BETWEEN_TURNS.sub(",", turns.lower()).split())
    ranges = [_turn_range(text) for text in _COMMA.split(listed) if text]
    return lambda text: any(first <= text.turns[1] and text.turns[0] <= last for first, last in ranges)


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


def _plain(text: str) -> str:
    return text.casefold().replace("\\", "/")


def _turn_range(text: str) -> tuple[int, int]:
    turns = _TURNS.fullmatch(text)
    if not turns or not (turns["first"] or turns["last"]):
        raise BadTurnsError
    first = int(turns["first"] or 0)
    last = int(turns["last"] or 10**9) if turns["through"] else first
    return min(first, last), max(first, last)
