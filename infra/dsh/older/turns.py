"""Older builds of DSH could begin a turn for a waiting prompt without ending the turn before it."""

from collections.abc import Iterator

from dsh_ebb.domain.base.frozen import Json


def with_turns_ended(rows: Iterator[Json]) -> Iterator[Json]:
    """Add each missing `turn/end`. It shares the seq of the row after it, so the caller has to renumber."""
    open_turn: int | None = None
    for row in rows:
        match row:
            case {"type": "turn/start", "data": {"turn": int(turn)}}:
                if open_turn is not None:
                    ending = {"turn": open_turn, "reason": {"kind": "interrupted"}}
                    yield {"type": "turn/end", "seq": row["seq"], "time": row.get("time", 0), "data": ending}
                open_turn = turn
            case {"type": "turn/end"}:
                open_turn = None
        yield row
