"""JSON lines in, JSON lines out."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.infra.jsonlines import MAX_LINE_BYTES, LineError, parse_line

Later = Callable[[], Json]
"""Work whose answer may come after those to later messages. Such work runs one piece at a time."""

_SKIP_BYTES = 1 << 16


def serve(
    handle: Callable[[Json], Json | Later | None],
    refuse: Callable[[LineError], Json],
    source: BinaryIO,
    sink: BinaryIO,
) -> None:
    """Runs until the input ends, which it does when the host exits or is killed."""

    def send(answer: Json) -> None:
        # ASCII only: Node's line reader also splits on U+2028. One write keeps two threads' lines apart.
        sink.write(json.dumps(answer, separators=(",", ":")).encode() + b"\n")
        sink.flush()

    def finish(work: Later) -> None:
        send(work())

    with ThreadPoolExecutor(max_workers=1) as background:
        while line := source.readline(MAX_LINE_BYTES + 1):
            try:
                answer = handle(parse_line(line))
            except LineError as error:
                answer = refuse(error)
                while line and not line.endswith(b"\n"):
                    line = source.readline(_SKIP_BYTES)
            if callable(answer):
                background.submit(finish, answer)
            elif answer is not None:
                send(answer)
