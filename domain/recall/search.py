"""Searching what has left the surface: as written if the query occurs so, and otherwise by its words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, repeat

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.base.text import one_line
from dsh_ebb.domain.conversation.nodes import Node
from dsh_ebb.domain.conversation.refs import ref_in
from dsh_ebb.domain.recall.catalog import Catalog
from dsh_ebb.domain.recall.filters import Filters, from_source, in_turns, parts_under
from dsh_ebb.domain.recall.hits import Copy, Hit, Hits, Match
from dsh_ebb.domain.recall.literal import Needle, needle_in_json
from dsh_ebb.domain.recall.passages import Passage, Place, best_places, passages_around
from dsh_ebb.domain.recall.ranking import Ranking
from dsh_ebb.domain.recall.reading import find
from dsh_ebb.domain.recall.regex import Regex
from dsh_ebb.domain.recall.sources import Source, newest_first
from dsh_ebb.domain.recall.terms import Terms

DEFAULT_HITS = 10
DEFAULT_RANKED_HITS = 5
MAX_HITS = 50
MAX_QUERY = 1000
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


@dataclass(frozen=True)
class _Found:
    source: Source
    places: Sequence[Place]
    in_json: Sequence[Place] = ()
    """Where a literal query matches a call's arguments as they were logged."""


def search(catalog: Catalog, query: Query) -> Hits:
    if not query.text.strip() or len(query.text) > MAX_QUERY:
        raise BadQueryError
    if min(query.skip, query.limit or 0) < 0:
        raise NegativeCountError
    sources = _filtered(catalog, query.filters)
    match = Match.REGEX if query.is_regex else Match.LITERAL
    finds = _by_regex(sources, query.text) if query.is_regex else _literally(sources, query.text)
    limit = query.limit or DEFAULT_HITS
    found = list(islice(finds, query.skip + limit + 1))
    page = found[query.skip : query.skip + limit]
    rooms = _rooms(_ROOM_BY_AGE if len(page) > 1 else [_ROOM_OF_AN_ONLY_HIT])
    hits = [_hit(catalog, find, match, room) for find, room in zip(page, rooms, strict=False)]
    result = Hits(hits=hits, more=len(found) > query.skip + limit, searched=len(sources))

    terms = Terms(query.text)
    # Several words may stand together by chance, as in an earlier `grep` for them.
    may_be_chance = len(found) < min(limit, _RELATED_HITS) and not query.skip and len(query.text.split()) > 1
    if query.is_regex or (found and not may_be_chance):
        return result
    ranking = catalog.chunks().rank(terms, set(sources) if query.filters else None)
    if found:
        related = _by_words(catalog, ranking, terms, _ROOM_BY_AGE[1:], hits, _RELATED_HITS)
        return result.model_copy(update={"related": related[:_RELATED_HITS]})
    end = query.skip + (query.limit or DEFAULT_RANKED_HITS)
    hits = _by_words(catalog, ranking, terms, _ROOM_BY_RANK, [], end + 1)
    absent = [term.word for term in ranking.absent]
    return Hits(hits=hits[query.skip : end], more=len(hits) > end, searched=len(sources), absent=absent)


def _filtered(catalog: Catalog, filters: Filters) -> list[Source]:
    sources = catalog.sources()
    if filters.ref.strip():
        parts = set(parts_under(find(ref_in(filters.ref), catalog.index)))
        sources = [source for source in sources if source.part in parts]
    if filters.source.strip():
        sources = from_source(sources, filters.source, catalog.workspace)
    return in_turns(sources, filters.turns) if filters.turns.strip() else sources


def _literally(sources: Iterable[Source], text: str) -> Iterator[_Found]:
    in_text, in_json = Needle(text), needle_in_json(text)
    longest_line = Needle(max(map(str.strip, text.split("\n")), key=len))
    matched: set[Node] = set()
    for source in sources:
        part = source.part
        needle = in_json if part.tool else in_text
        if source.node.first_logged in matched or not needle.may_be_in(part.data):
            continue
        places = in_text.places_in(source.text)
        as_logged = in_json.places_in(part.text) if part.tool else []
        if places or as_logged:
            matched.add(source.node)
            # A diff puts its marks between the lines of an edit.
            yield _Found(source, places or longest_line.places_in(source.text), as_logged)


def _by_regex(sources: Iterable[Source], pattern: str) -> Iterator[_Found]:
    regex = Regex(pattern)
    originals = (source for source in sources if not source.node.first_logged)
    return (_Found(source, places) for source in originals if (places := regex.places_in(source.data)))


def _by_words(
    catalog: Catalog, ranking: Ranking, terms: Terms, rooms: Sequence[int], shown: list[Hit], count: int
) -> list[Hit]:
    """A chunk whose lines an earlier hit already shows becomes a copy of that hit."""
    hits = list(shown)
    for chunks in ranking.copies:
        chunk, *others = sorted(chunks, key=lambda chunk: newest_first(chunk.source))
        found = _Found(chunk.source, best_places(chunk, terms, ranking.weights))
        hit = _hit(catalog, found, Match.WORDS, rooms[min(len(hits) - len(shown), len(rooms) - 1)])
        first = next((earlier for earlier in hits if repeats(hit.passages, earlier.passages)), hit)
        copies = (Copy(ref=c.source.ref, turn=c.source.node.turn) for c in (chunk, *others))
        if first.match is Match.WORDS:
            first.copies[:] = [c for c in dict.fromkeys([*first.copies, *copies]) if c.ref != first.ref]
        if first is hit:
            hits.append(hit)
        if len(hits) - len(shown) == count:
            break
    return hits[len(shown) :]


def repeats(passages: Sequence[Passage], earlier: Sequence[Passage]) -> bool:
    """Whether the earlier passages show all of these lines. One that differs may be what was asked for."""
    shown = {line for passage in earlier for line in passage.content}
    new = {line for passage in passages for line in passage.content} - shown
    # A long line may have been cut more narrowly this time.
    return all(line != (piece := line.strip("…")) and any(piece in old for old in shown) for line in new)


def _hit(catalog: Catalog, found: _Found, match: Match, room: int) -> Hit:
    source, text = found.source, found.source.text
    matched_text, places = (source.part.text, found.in_json) if found.in_json else (text, found.places)
    start, end = places[0]
    return Hit(
        ref=source.part.ref if found.in_json else source.ref,
        offset=start,
        turn=source.node.turn,
        kind=source.kind,
        matches=len(places),
        snippet=one_line(matched_text[max(0, start - _CONTEXT) : end + 2 * _CONTEXT], _SNIPPET),
        match=match,
        source=source.describe(catalog.workspace),
        passages=passages_around(text, found.places or [(0, 0)], room),
        passage_ref=source.ref,
        stale=catalog.change_since(source),
    )


def _rooms(rooms: Sequence[int]) -> Iterator[int]:
    return chain(rooms, repeat(rooms[-1]))
