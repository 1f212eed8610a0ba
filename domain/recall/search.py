"""Searching: for the query as it is written if it occurs so, and otherwise by its words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, repeat
from typing import Protocol

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.base.text import decode, one_line
from dsh_ebb.domain.base.times import iso_time
from dsh_ebb.domain.recall.filters import Filters
from dsh_ebb.domain.recall.hits import Copy, Hit, Hits, Match
from dsh_ebb.domain.recall.literal import Needle, needle_in_json
from dsh_ebb.domain.recall.passages import Passage, Place, best_places, passages_around
from dsh_ebb.domain.recall.ranking import Ranking, Survey, rank
from dsh_ebb.domain.recall.regex import Regex
from dsh_ebb.domain.recall.searchable import Searchable
from dsh_ebb.domain.recall.terms import Terms

DEFAULT_HITS = 10
DEFAULT_RANKED_HITS = 5
MAX_HITS = 50
MAX_QUERY = 1000
_MOST_FOUND = 10**9
"""`islice` refuses a number that does not fit a machine word."""
_RELATED_HITS = 3
_CONTEXT = 60
_SNIPPET = 200
# The code points that each hit may show, by its position. The last figure holds for all that follow.
_ROOM_BY_RANK = (1200, 800, 500, 400)
_ROOM_BY_AGE = (600, 500, 400)
_ROOM_OF_AN_ONLY_HIT = 1500


class BadQueryError(RefusedError):
    """It is blank or too long."""


class NegativeCountError(RefusedError):
    pass


@dataclass(frozen=True)
class Query:
    text: str
    is_regex: bool = False
    filters: Filters = field(default_factory=Filters)
    limit: int | None = None
    skip: int = 0

    def __post_init__(self) -> None:
        """A fault shows at once, and not only after an index has been built."""
        if not self.text.strip() or len(self.text) > MAX_QUERY:
            raise BadQueryError
        if min(self.skip, self.limit or 0) < 0:
            raise NegativeCountError
        self.filters.test((), "")
        if self.is_regex:
            Regex(self.text)


class Corpus(Protocol):
    """The texts that pass a query's filters."""

    count: int

    def texts(self, holding: str = "") -> Iterable[Searchable]:
        """Newest first. It may leave out those that cannot hold this phrase."""

    def survey(self, terms: Terms) -> Survey: ...


@dataclass(frozen=True)
class _Found:
    source: Searchable
    places: Sequence[Place]
    in_json: Sequence[Place] = ()
    """Where a literal query matches a call's arguments as they were logged."""


def search(corpora: Sequence[Corpus], query: Query) -> Hits:
    searched = sum(corpus.count for corpus in corpora)
    sources = chain.from_iterable(corpus.texts("" if query.is_regex else query.text) for corpus in corpora)
    match = Match.REGEX if query.is_regex else Match.LITERAL
    finds = _by_regex(sources, query.text) if query.is_regex else _literally(sources, query.text)
    limit = query.limit or DEFAULT_HITS
    found = list(islice(_each_once(finds), min(query.skip + limit + 1, _MOST_FOUND)))
    page = found[query.skip : query.skip + limit]
    rooms = _rooms(_ROOM_BY_AGE if len(page) > 1 else [_ROOM_OF_AN_ONLY_HIT])
    hits = [_hit(find, match, room) for find, room in zip(page, rooms, strict=False)]
    result = Hits(hits=hits, more=len(found) > query.skip + limit, searched=searched)

    # Several words may stand together by chance, as in an earlier `grep` for them.
    may_be_chance = len(found) < min(limit, _RELATED_HITS) and not query.skip and len(query.text.split()) > 1
    if query.is_regex or (found and not may_be_chance):
        return result
    terms = Terms(query.text)
    ranking = rank(terms, [corpus.survey(terms) for corpus in corpora])
    if found:
        related = _by_words(ranking, terms, _ROOM_BY_AGE[1:], hits, _RELATED_HITS)
        return result.model_copy(update={"related": related[:_RELATED_HITS]})
    end = query.skip + (query.limit or DEFAULT_RANKED_HITS)
    hits = _by_words(ranking, terms, _ROOM_BY_RANK, [], end + 1)
    absent = [term.word for term in ranking.absent]
    return Hits(hits=hits[query.skip : end], more=len(hits) > end, searched=searched, absent=absent)


def _each_once(finds: Iterable[_Found]) -> Iterator[_Found]:
    """A fork holds its parent's texts under the same refs."""
    seen = set()
    for found in finds:
        if (ref := found.source.ref) not in seen:
            seen.add(ref)
            yield found


def _literally(sources: Iterable[Searchable], query: str) -> Iterator[_Found]:
    in_text, in_json = Needle(query), needle_in_json(query)
    longest_line = Needle(max(map(str.strip, query.split("\n")), key=len))
    matched: set[str] = set()
    for source in sources:
        call = source.logged_call
        if not (in_json.may_be_in(call.data) if call else in_text.may_be_in(source.data)):
            continue
        text = decode(source.data)
        places, as_logged = in_text.places_in(text), in_json.places_in(call.text) if call else []
        if (places or as_logged) and not (source.is_pruned and source.message_id in matched):
            matched.add(source.message_id)
            # A diff puts its marks between the lines of an edit.
            yield _Found(source, places or longest_line.places_in(text), as_logged)


def _by_regex(sources: Iterable[Searchable], pattern: str) -> Iterator[_Found]:
    regex = Regex(pattern)
    originals = (source for source in sources if not source.is_pruned)
    return (_Found(source, places) for source in originals if (places := regex.places_in(source.data)))


def _by_words(
    ranking: Ranking, terms: Terms, rooms: Sequence[int], shown: list[Hit], count: int
) -> list[Hit]:
    """A chunk whose lines an earlier hit already shows becomes a copy of that hit."""
    hits = list(shown)
    for chunks in ranking.copies:
        chunk, *others = sorted(chunks, key=lambda chunk: chunk.source.age)
        found = _Found(chunk.source, best_places(chunk, terms, ranking.weights))
        hit = _hit(found, Match.WORDS, rooms[min(len(hits) - len(shown), len(rooms) - 1)])
        first = next((earlier for earlier in hits if repeats(hit.passages, earlier.passages)), hit)
        copies = (_copy(other.source) for other in (chunk, *others))
        if first.match is Match.WORDS:
            first.copies[:] = [c for c in dict.fromkeys([*first.copies, *copies]) if c.ref != first.ref]
        if first is hit:
            hits.append(hit)
        if len(hits) - len(shown) == count:
            break
    return hits[len(shown) :]


def _copy(source: Searchable) -> Copy:
    elsewhere = source.elsewhere
    return Copy(ref=source.ref, turn=source.turns[1], session=elsewhere.session if elsewhere else None)


def repeats(passages: Sequence[Passage], earlier: Sequence[Passage]) -> bool:
    """Whether the earlier passages show all of these lines. One that differs may be what was asked for."""
    shown = {line for passage in earlier for line in passage.content}
    new = {line for passage in passages for line in passage.content} - shown
    # A long line may have been cut more narrowly this time.
    return all(line != (piece := line.strip("…")) and any(piece in old for old in shown) for line in new)


def _hit(found: _Found, match: Match, room: int) -> Hit:
    source, text = found.source, decode(found.source.data)
    call, elsewhere = source.logged_call if found.in_json else None, source.elsewhere
    matched_text, places = (call.text, found.in_json) if call else (text, found.places)
    start, end = places[0]
    return Hit(
        ref=call.ref if call else source.ref,
        offset=start,
        turn=source.turns[1],
        kind=source.kind,
        matches=len(places),
        snippet=one_line(matched_text[max(0, start - _CONTEXT) : end + 2 * _CONTEXT], _SNIPPET),
        match=match,
        source=source.description,
        passages=passages_around(text, found.places or [(0, 0)], room),
        passage_ref=source.ref,
        stale=source.stale,
        session=elsewhere.session if elsewhere else None,
        time=iso_time(elsewhere.time_ms) if elsewhere else None,
    )


def _rooms(rooms: Sequence[int]) -> Iterator[int]:
    return chain(rooms, repeat(rooms[-1]))
