"""The control records that the dsh-shake plugin wrote. We read them and never write them."""

import hashlib
import re
from typing import Literal

from pydantic import NonNegativeInt

from dsh_ebb.domain.log.nodes import Node, Part
from dsh_ebb.domain.model import Frozen
from dsh_ebb.domain.text import utf16

_NUMBER = "(?:0|[1-9][0-9]{0,15})"
REF = re.compile(rf"shake:1:[A-Za-z0-9_-]{{1,128}}:{_NUMBER}:{_NUMBER}")


class Region(Frozen):
    """Its range is in UTF-16 units, and its checksum a SHA-256 of them."""

    event_seq: int
    message_id: str
    block_index: int
    start: NonNegativeInt
    end: NonNegativeInt
    checksum: str

    def locate(self, node: Node | None) -> tuple[Part, int, int] | None:
        """The part and the range in code points, if the node holds exactly this text."""
        for part in node.parts if node and node.message_id == self.message_id else ():
            if part.block == self.block_index and part.kind == "text":
                units = utf16(part.text)
                before, inside = units[: 2 * self.start], units[2 * self.start : 2 * self.end]
                if self.checksum == f"sha256:{hashlib.sha256(inside).hexdigest()}":
                    start = _code_points(before)
                    return part, start, start + _code_points(inside)
        return None


class Policy(Frozen):
    protected_tokens: int = 4000


class Request(Frozen):
    operation_id: str
    request_seq: int
    policy: Policy
    regions: tuple[Region, ...]

    def ref(self, index: int) -> str:
        return f"shake:1:{self.operation_id}:{self.request_seq}:{index}"


class Result(Frozen):
    operation_id: str
    status: Literal["executing", "completed", "cancelled", "failed"]


class Control(Frozen):
    schema_version: Literal[1]
    current: Request | None
    last_result: Result | None


def _code_points(units: bytes) -> int:
    return len(units.decode("utf-16-le", "surrogatepass"))
