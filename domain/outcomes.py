"""How a tool call ended, read from the notes that DSH puts at the end of its result."""

import re

from dsh_ebb.domain.log.nodes import Node
from dsh_ebb.domain.text import decode

_ENDING_BYTES = 700
# A shell tool reports a failed command as a success that ends with a marker. DSH may add a note below it.
_FAILED_COMMAND = re.compile(
    rb"\[(?:(?:Command finished with |shell )?exit(?:ed:)? code:? -?[1-9]\d*|(?:shell )?killed by signal: \w+"
    rb"|timed out after \d+ms|Command timed out or OOM)\]"
    rb"(?:\nThe persistent \w+ shell was reset[^\n]*)?(?:\n\n\(Omitted \d+ bytes\.[^\n]*\))?\s*\Z"
)
# Only the names that DSH gives such files match, so a tool's output cannot pass a sentence off as a path.
_FOLDER = r"(?:/[^\s\"\[\]]{0,200}|[A-Za-z]:\\[^\n\"\[\]]{0,200})"
_SPILL_FILE = r"session-[0-9a-f]{12}[/\\][0-9a-f]{12}-[\w.~-]{1,80}\.txt"
_SPILL_NOTE = re.compile(rf" stored at: ({_FOLDER}{_SPILL_FILE})\. [^\n]*\)\Z".encode())
_SHELL_NOTE = re.compile(
    rf"\n\[output truncated; full output: ({_FOLDER}dsh-subprocess-[\w-]{{1,60}}\.log)\]".encode()
)


def has_failed(result: Node) -> bool:
    first = result.original
    return first.is_error or any(_FAILED_COMMAND.search(p.data[-_ENDING_BYTES:]) for p in first.parts[-1:])


def file_with_full_output(result: Node) -> str | None:
    """Where DSH saved an output that it cut before logging it. The log cannot give the cut part back."""
    for part in result.original.parts[-1:]:
        if note := _SPILL_NOTE.search(part.data[-_ENDING_BYTES:]) or _SHELL_NOTE.search(part.data):
            return decode(note[1])
    return None
