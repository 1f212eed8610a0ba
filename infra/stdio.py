"""JSON lines in, JSON lines out."""

import json
from collections.abc import Callable
from typing import BinaryIO

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.infra.jsonlines import MAX_LINE_BYTES, LineError, parse_line

_SKIP_BYTES = 1 << 16


def serve(
    handle: Callable[[Json], Json | None],
    refuse: Callable[[LineError], Json],
    source: BinaryIO,
    sink: BinaryIO,
) -> None:
    """Runs until the input ends, which it does when the host exits or is killed."""
    while line := source.readline(MAX_LINE_BYTES + 1):
        try:
            answer = handle(parse_line(line))
        except LineError as error:
            answer = refuse(error)
            while line and not line.endswith(b"\n"):
                line = source.readline(_SKIP_BYTES)
        if answer is not None:
            # ASCII only: Node's line reader also splits on U+2028.
            sink.write(json.dumps(answer, separators=(",", ":")).encode() + b"\n")
            sink.flush()
