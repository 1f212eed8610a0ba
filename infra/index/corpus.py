"""The indexed texts of some sessions, as the corpus of a search. FTS5 picks the candidates, and no more."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate, batched, islice
from operator import attrgetter

from dsh_ebb.domain.base.text import character_start, decode, encode
from dsh_ebb.domain.recall.filters import Filters
from dsh_ebb.domain.recall.index_words import Spelling
from dsh_ebb.domain.recall.ranking import Chunk, Survey, chunks_of
from dsh_ebb.domain.recall.searchable import Elsewhere
from dsh_ebb.domain.recall.terms import UNSPACED, Terms
from dsh_ebb.infra.index.texts import OVERLAP_BYTES, IndexedSession, IndexedText, TextStore, place_of

_MOST_SCORED = 5000
"""So many chunks at most are scored for a query: those with its rarest words, and then the newest."""
_TEXTS_PER_READ = 100
_MOST_SORTED = 2000
_MOST_LOOSE_MATCHES = 300
_LAST_WORD = re.compile(rf"[^\W_{UNSPACED}]+\Z")
_IN_PLACES = "place IN (SELECT value FROM json_each(?))"
_MATCHING = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC"


class IndexedTexts:
    """Nothing is given unless one of `sessions` holds it, and no figure counts another workspace."""

    def __init__(
        self, store: TextStore, sessions: Mapping[str, IndexedSession], filters: Filters, *, is_all: bool
    ) -> None:
        self._store, self._sessions = store, sessions
        workspaces = {session.workspace for session in sessions.values()}
        places = list(map(place_of, workspaces))
        self._places, self._any_place = json.dumps(places), _any_of(map(_phrase, places))
        self._in_places = "" if is_all else self._any_place
        tools = store.select(f"SELECT name FROM tools WHERE {_IN_PLACES}", self._places)
        only_workspace = workspaces.pop() if len(workspaces) == 1 else None
        self._passes = filters.test((json.loads(name) for (name,) in tools), only_workspace or "")
        [(self.count,)] = store.select(f"SELECT count(*) FROM texts WHERE {_IN_PLACES}", self._places)

    def texts(self, holding: str = "") -> Iterator[IndexedText]:
        seen: set[int] = set()
        for batch in batched(
            self._ids_that_may_hold(holding) if self.count else (), _TEXTS_PER_READ, strict=False
        ):
            unseen = [text_id for text_id in dict.fromkeys(batch) if text_id not in seen]
            seen.update(unseen)
            yield from self._texts(unseen)

    def survey(self, terms: Terms) -> Survey:
        if not self.count:
            return Survey(0, 0, Counter(), lambda _: [])
        phrases = [_phrase(self._store.words.of(encode(term.word))) for term in terms.all]
        holders = Counter(dict(enumerate(map(self._count, phrases))))
        statement = f"SELECT avg(length), max(id) FROM chunks WHERE id IN ({_MATCHING} LIMIT ?)"
        [(mean_length, newest)] = self._store.select(statement, self._any_place, _MOST_SORTED)
        chunks = self._count(self._in_places) if self._in_places else newest
        return Survey(chunks, mean_length, holders, partial(self._likeliest, phrases, holders))

    def _ids_that_may_hold(self, phrase: str) -> Iterator[int]:
        """Its longest line's words in order, and then in any order, since case changes how they split."""
        line, words = _opening(max(phrase.split("\n"), key=len)), self._store.words
        if not (spellings := words.spellings_in(line)):
            rows = self._store.select(
                f"SELECT id FROM texts WHERE {_IN_PLACES} ORDER BY time DESC", self._places
            )
            yield from (text_id for (text_id,) in rows)
            return
        in_order = _phrase(words.of(encode(line)))
        first = self._texts_matching(in_order, _MOST_SORTED)
        yield from first
        if len(first) == _MOST_SORTED:
            yield from self._texts_matching(in_order, -1)
        *others, last = spellings
        is_cut_short = not self._store.select(f"{_MATCHING} LIMIT 1", self._here(_phrase(last.pieces[-1])))
        in_any_order = [*map(_in_any_case, others), _in_any_case(last, "*" * is_cut_short)]
        yield from self._texts_matching(" AND ".join(in_any_order), _MOST_LOOSE_MATCHES)

    def _texts_matching(self, query: str, most: int) -> list[int]:
        statement = f"SELECT text FROM chunks WHERE id IN ({_MATCHING} LIMIT ?) ORDER BY time DESC, id DESC"
        return [text_id for (text_id,) in self._store.select(statement, self._here(query), most)]

    def _count(self, query: str) -> int:
        """Of the chunks that match. Past `_MOST_SCORED`, it is estimated from how far back those reach."""
        statement = f"SELECT count(*), min(rowid), (SELECT max(id) FROM chunks) FROM ({_MATCHING} LIMIT ?)"
        [(count, oldest, newest)] = self._store.select(statement, self._here(query), _MOST_SCORED)
        return int(count if count < _MOST_SCORED else count * newest // (newest - oldest + 1))

    def _likeliest(
        self, phrases: list[str], holders: Counter[int], weights: Sequence[float]
    ) -> Iterator[list[Chunk]]:
        rough = self._rough_scores(phrases, holders, weights)
        for chunk_id in sorted(rough, key=lambda chunk_id: (rough[chunk_id], chunk_id), reverse=True):
            for text_id, number in self._store.select(
                "SELECT text, number FROM chunks WHERE id = ?", chunk_id
            ):
                yield from (
                    list(islice(chunks_of(text), number, number + 1)) for text in self._texts([text_id])
                )

    def _rough_scores(
        self, phrases: list[str], holders: Counter[int], weights: Sequence[float]
    ) -> dict[int, float]:
        """By chunk: the weights of the terms that it holds. Only those with one of the rarest are scored."""
        if not (rarest_first := sorted(+holders, key=holders.__getitem__)):
            return {}
        totals = accumulate(holders[term] for term in rarest_first)
        rare = rarest_first[: max(1, sum(total <= _MOST_SCORED for total in totals))]
        needed, scores = _any_of(phrases[term] for term in rare), defaultdict[int, float](float)
        [(oldest,)] = self._store.select(
            f"SELECT min(rowid) FROM ({_MATCHING} LIMIT ?)", self._here(needed), _MOST_SCORED
        )
        for term in rarest_first:
            query = self._here(phrases[term] if term in rare else f"{needed} AND {phrases[term]}")
            statement = "SELECT json_group_array(rowid) FROM words WHERE words MATCH ? AND rowid >= ?"
            [(chunk_ids,)] = self._store.select(statement, query, oldest)
            for chunk_id in json.loads(chunk_ids):
                scores[chunk_id] += weights[term]
        return scores

    def _texts(self, text_ids: list[int]) -> Iterator[IndexedText]:
        """Each is credited to the oldest session that holds it, which for a fork is the parent."""
        statement = (
            "SELECT ref, facts, data, time, "
            "(SELECT group_concat(log, char(10)) FROM holdings WHERE text = texts.id) "
            "FROM json_each(?) AS wanted CROSS JOIN texts ON texts.id = wanted.value"
        )
        for ref, facts, data, time, keys in self._store.select(statement, json.dumps(text_ids)):
            if holders := [self._sessions[key] for key in keys.split("\n") if key in self._sessions]:
                oldest = min(holders, key=attrgetter("created_at"))
                if self._passes(text := self._store.decode(ref, facts, data, Elsewhere(oldest.id, time))):
                    yield text

    def _here(self, query: str) -> str:
        return f"{self._in_places} AND ({query})" if self._in_places else query


def logs_holding(store: TextStore, ref: str, workspace: str) -> list[str]:
    statement = "SELECT log FROM holdings JOIN texts ON id = text WHERE ref = ? AND place = ?"
    return [key for (key,) in store.select(statement, ref, place_of(workspace))]


def _opening(line: str) -> str:
    """As many of its first words as one chunk is sure to be filed under."""
    data = encode(line.strip())
    if len(data) <= OVERLAP_BYTES:
        return line
    return _LAST_WORD.sub("", decode(data[: character_start(data, OVERLAP_BYTES)]))


def _in_any_case(word: Spelling, ending: str = "") -> str:
    ways = dict.fromkeys([word.whole, " ".join(word.pieces)])
    return _any_of(_phrase(way) + ending for way in ways)


def _phrase(words: str) -> str:
    """Index words hold no quotation mark, so nothing that a query says is taken for FTS5's syntax."""
    return f'"{words}"'


def _any_of(phrases: Iterable[str]) -> str:
    return f"({' OR '.join(phrases)})"
