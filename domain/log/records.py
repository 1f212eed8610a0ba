"""Our plugin records: in the log, off the surface, and never needed to read anything back."""

from typing import ClassVar, Literal

from dsh_ebb.domain.log.events import RECORD_PREFIX
from dsh_ebb.domain.model import Frozen


class Record(Frozen):
    name: ClassVar[str]
    v: Literal[1] = 1

    @classmethod
    def topic(cls) -> str:
        return RECORD_PREFIX + cls.name
