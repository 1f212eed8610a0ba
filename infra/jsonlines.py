"""One line of JSON, as the host writes it to a log and the shim writes it to the engine."""

import gc
import json
from dataclasses import dataclass
from enum import Enum, auto
from typing import NoReturn

from dsh_ebb.domain.base.errors import UnreadableLogError
from dsh_ebb.domain.base.frozen import Json

MAX_LINE_BYTES = 64 * 2**20
"""One event of about 16 million tokens."""

MAX_NESTING = 200
"""Levels of objects and arrays around a value. Code that recurses into a row stays inside its stack."""


class LineFault(Enum):
    TOO_LONG = auto()
    TOO_DEEP = auto()
    HUGE_INTEGER = auto()
    NO_MEMORY = auto()
    NOT_UTF8 = auto()
    NOT_JSON = auto()
    CONSTANT = auto()
    NOT_AN_OBJECT = auto()
    NO_SEQ = auto()
    OUT_OF_ORDER = auto()
    BROKEN_RULE = auto()


@dataclass
class LineError(UnreadableLogError):
    fault: LineFault
    detail: object = None


class MalformedLineError(LineError):
    """The line is not a JSON object, as opposed to one past our limits. A crash can leave such a line."""


def _refuse_constant(name: str) -> NoReturn:
    raise MalformedLineError(LineFault.CONSTANT, name)


_decode = json.JSONDecoder(parse_constant=_refuse_constant).decode


def parse_line(line: bytes) -> Json:
    """The object on a line. An error names the cause and never quotes the line."""
    if len(line) > MAX_LINE_BYTES:
        raise LineError(LineFault.TOO_LONG)
    try:
        value = _decode(line.decode())
    except UnicodeDecodeError:
        raise MalformedLineError(LineFault.NOT_UTF8) from None
    except json.JSONDecodeError:
        raise MalformedLineError(LineFault.NOT_JSON) from None
    except ValueError:
        raise LineError(LineFault.HUGE_INTEGER) from None
    except RecursionError:
        raise LineError(LineFault.TOO_DEEP) from None
    except MemoryError:
        raise LineError(LineFault.NO_MEMORY) from None
    if not isinstance(value, dict):
        raise MalformedLineError(LineFault.NOT_AN_OBJECT)
    if len(line) > 2 * MAX_NESTING and _is_too_deep(value):
        raise LineError(LineFault.TOO_DEEP)
    return value


def _is_too_deep(value: Json) -> bool:
    # `get_referents` lists the members of a whole level in C; a walk in Python costs as much as parsing.
    level = [value]
    for _ in range(MAX_NESTING + 1):
        level = gc.get_referents(*level)
        if not level:
            return False
    return True
