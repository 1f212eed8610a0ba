"""One line of JSON, as the host writes it to a log and the shim writes it to the engine."""

import gc
import json
from typing import NoReturn

from dsh_ebb.domain.base.errors import UnreadableLogError
from dsh_ebb.domain.base.frozen import Json

MAX_LINE_BYTES = 64 * 2**20
"""One event of about 16 million tokens."""

MAX_NESTING = 200
"""Levels of objects and arrays around a value. Code that recurses into a row stays inside its stack."""

LINE_TOO_LONG = f"a line is longer than the limit of {MAX_LINE_BYTES // 2**20} MiB"
_TOO_DEEP = f"a line is nested deeper than the limit of {MAX_NESTING} levels"


class MalformedLineError(UnreadableLogError):
    """The line is not a JSON object, as opposed to one past our limits. A crash can leave such a line."""


def _refuse_constant(name: str) -> NoReturn:
    raise MalformedLineError(f"a line holds {name}, which is not JSON")


_decode = json.JSONDecoder(parse_constant=_refuse_constant).decode


def parse_line(line: bytes) -> Json:
    """The object on a line. An error names the cause and never quotes the line."""
    if len(line) > MAX_LINE_BYTES:
        raise UnreadableLogError(LINE_TOO_LONG)
    try:
        value = _decode(line.decode())
    except UnicodeDecodeError:
        raise MalformedLineError("a line is not UTF-8 text (UTF-16 and code pages are not read)") from None
    except json.JSONDecodeError:
        raise MalformedLineError("a line is not valid JSON") from None
    except ValueError:
        raise UnreadableLogError("a line holds an integer with too many digits") from None
    except RecursionError:
        raise UnreadableLogError(_TOO_DEEP) from None
    except MemoryError:
        raise UnreadableLogError("a line needs more memory than is free") from None
    if not isinstance(value, dict):
        raise MalformedLineError("a line is not a JSON object")
    if len(line) > 2 * MAX_NESTING and _is_too_deep(value):
        raise UnreadableLogError(_TOO_DEEP)
    return value


def _is_too_deep(value: Json) -> bool:
    # `get_referents` lists the members of a whole level in C; a walk in Python costs as much as parsing.
    level = [value]
    for _ in range(MAX_NESTING + 1):
        level = gc.get_referents(*level)
        if not level:
            return False
    return True
