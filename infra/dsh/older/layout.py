"""How formats 0 and 1 differ on disk: a fork's header counts its seed, and a row can hold many events."""

from pydantic import NonNegativeInt

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.infra.dsh.rows import Header


class ChunkedHeader(Header):
    """Of a format that logs each chunk of a streamed reply as an event."""

    seed_length: NonNegativeInt | None = None
    """How many events a fork copied from its parent."""


def header_of(row: Json) -> Header:
    """The first line of a log in any format. Raises pydantic's `ValidationError`."""
    header = Header.model_validate(row)
    if header.version > 1:
        return header
    return ChunkedHeader.model_validate(row | {"isSeeded": row.get("seedLength") is not None})


def seqs_of(header: Header, row: Json) -> tuple[object, int]:
    """The seq of the row's first event, unchecked, and how many events the row holds."""
    if "seq0" in row and isinstance(header, ChunkedHeader) and (count := packed_chunks(row)):
        return row["seq0"], count
    return row.get("seq"), 1


def packed_chunks(row: Json) -> int:
    """How many chunks are packed into the row. An ordinary row has none."""
    match row:
        case {"type": "text-chunks" | "reasoning-chunks", "seq0": _, "data": {"texts": list(chunks)}}:
            return len(chunks)
        case {"type": "tool-call-chunks", "seq0": _, "data": {"args": list(chunks)}}:
            return len(chunks)
    return 0
