"""Why a profile cannot be read or changed."""

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from dsh_ebb.domain.base.errors import RefusedError


class FileFault(Enum):
    NOT_JSON = auto()
    NOT_AN_OBJECT = auto()
    WRONG_TYPE = auto()
    NOT_YAML = auto()
    NOT_PATCHES = auto()
    NOT_EDITABLE = auto()


@dataclass
class ProfileFileError(RefusedError):
    path: Path
    fault: FileFault
    detail: object = None


@dataclass
class NoSuchProfileError(RefusedError):
    folder: Path
    shipped: list[str]


class ConfigNotAGroupError(RefusedError):
    pass
