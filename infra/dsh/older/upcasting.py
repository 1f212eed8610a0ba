"""The steps from a log's own format up to format 4, one after another."""

from collections.abc import Iterator

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.infra.dsh.older.layout import ChunkedHeader
from dsh_ebb.infra.dsh.older.to_v1 import to_v1
from dsh_ebb.infra.dsh.older.to_v2 import to_v2
from dsh_ebb.infra.dsh.older.to_v3 import to_v3
from dsh_ebb.infra.dsh.older.to_v4 import to_v4
from dsh_ebb.infra.dsh.rows import Header


def upcast(header: Header, rows: Iterator[Json]) -> Iterator[Json]:
    """`header` is from `header_of`, and the rows are in the order that `seqs_of` gives them.

    If a log of format 0 or 1 ends inside a reply, the last rows that come out will change when it grows.
    """
    if header.version < 1:
        rows = to_v1(rows, header.id)
    if isinstance(header, ChunkedHeader):
        rows = to_v2(rows, header)
    if header.version < 3:
        rows = to_v3(rows, header.id)
    return to_v4(rows)
