"""Format 1 to 2. A reply's chunks stop being events, and an event marks where a fork leaves its parent.

DSH moves the chunks into the reply's `stream`. They only repeat the reply, so here they are dropped.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.infra.dsh.older.layout import ChunkedHeader, packed_chunks
from dsh_ebb.infra.dsh.older.numbering import Numbering
from dsh_ebb.infra.dsh.older.turns import with_turns_ended

_ENDS_AN_ATTEMPT = ("turn/end", "step/end", "llm/retry", "llm/retry-started")


def to_v2(rows: Iterator[Json], header: ChunkedHeader) -> Iterator[Json]:
    rows = _without_chunks(_with_goal_changes(with_turns_ended(rows)))
    numbering, seed_length, time = Numbering(), header.seed_length, header.created_at
    marker = {"type": "session/end-seed", "data": {"inherited": True}}
    for row in rows:
        time = row.get("time", time)
        if seed_length is not None and row["seq"] >= seed_length:
            is_marker, seed_length = (row.get("type"), row["seq"]) == (marker["type"], seed_length), None
            if is_marker:
                yield numbering.keep(row | marker)
                continue
            yield numbering.add(marker | {"time": time})
        yield numbering.keep(row)
    if seed_length is not None:
        yield numbering.add(marker | {"time": time})


def _with_goal_changes(rows: Iterator[Json]) -> Iterator[Json]:
    """A change of goal used to ride on the message that announced it."""
    for row in rows:
        match row:
            case {"type": "user/message", "data": {"source": {"kind": "goal", "change": change}} as data}:
                yield {"type": "goal/change", "seq": row["seq"], "time": row.get("time", 0), "data": change}
                yield row | {"data": {**data, "source": {"kind": "plugin", "plugin": "goal"}}}
            case _:
                yield row


@dataclass
class _Attempt:
    """One request's chunks, as far as they have come."""

    last_chunk: Json
    later_rows: list[Json] = field(default_factory=list)
    """Held back, because an attempt that gives no reply becomes an event in the place of its last chunk."""

    def takes(self, row: Json) -> bool:
        """Whether a chunk or a reply belongs to this attempt."""
        if _step_of(row) != _step_of(self.last_chunk):
            return False
        match row, self.last_chunk:
            case {"type": "assistant/message"}, _:
                return row.get("sourceEventSeqs") != []
            case _, {"data": {"chunk": {"type": "finish"}}}:
                return False
        return True

    def abandoned(self) -> list[Json]:
        chunk = self.last_chunk
        if count := packed_chunks(chunk):
            seq, time = chunk["seq0"] + count - 1, chunk.get("time0", 0)
        else:
            seq, time = chunk["seq"], chunk.get("time", 0)
        attempt = {"type": "assistant/attempt", "seq": seq, "time": time, "data": _step_of(chunk)}
        return [attempt, *self.later_rows]


def _without_chunks(rows: Iterator[Json]) -> Iterator[Json]:
    attempt: _Attempt | None = None
    for row in rows:
        kind = row.get("type")
        is_chunk = kind == "assistant/chunk" or packed_chunks(row) > 0
        if attempt:
            if is_chunk or kind == "assistant/message":
                yield from attempt.later_rows if attempt.takes(row) else attempt.abandoned()
            elif kind in _ENDS_AN_ATTEMPT:
                yield from attempt.abandoned()
            else:
                attempt.later_rows.append(row)
                continue
        attempt = _Attempt(row) if is_chunk else None
        if kind == "assistant/message" and row.get("surfaceOp") == "append":
            yield {key: value for key, value in row.items() if key != "sourceEventSeqs"}
        elif not is_chunk:
            yield row
    if attempt:
        yield from attempt.abandoned()


def _step_of(row: Json) -> Json:
    data = row.get("data")
    return {key: data.get(key) for key in ("turn", "step")} if isinstance(data, dict) else {}
