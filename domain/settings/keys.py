"""Finds which setting each key of a config means, however it is spelt or nested."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.settings import setting_schemas

ROOT = "config"
"""The name under which a fault of the whole config is reported."""

_YAML_MERGE = "<<"
# A config that was written for 0.1.0 may hold these, and `dsh plugin add` and `sdk_patch` cannot rewrite it.
_FORMER_NAMES = {"notifySubagents": "notice.notifySubagents", "notice.forgivePct": "notice.growthResetPct"}


@dataclass(frozen=True, slots=True)
class Entry:
    """One value in a config."""

    name: str
    """The dotted name of the setting or group that it means, or else the key as it was written."""
    path: tuple[str, ...]
    """The keys that lead to it."""
    typed: object
    is_fallback: bool = False
    """It gives way to another entry for the same setting."""
    within: str = ""
    """The setting that it stands inside, as one model's value does in `models`."""

    @property
    def owner(self) -> str:
        """The setting to change if this is at fault."""
        return self.within or self.name


def entries_of(config: object, path: tuple[str, ...] = ()) -> Iterator[Entry]:
    written = ".".join(key for key in path if key != _YAML_MERGE) or ROOT
    name = _names_by_spelling().get(spelling(written), written)
    if is_group(name) and isinstance(config, dict):
        for key, value in config.items():
            for entry in entries_of(value, (*path, str(key))):
                yield replace(entry, is_fallback=True) if key == _YAML_MERGE else entry
    elif not (is_group(name) and config is None):
        yield Entry(_FORMER_NAMES.get(name, name), path, config, is_fallback=name in _FORMER_NAMES)


def is_group(name: str) -> bool:
    return name == ROOT or any(setting.startswith(f"{name}.") for setting in setting_schemas())


def nested(values: Json) -> Json:
    """Values by dotted name, in their groups."""
    config: Json = {}
    for name, value in values.items():
        group, _, key = name.rpartition(".")
        (config.setdefault(group, {}) if group else config)[key] = value
    return config


@cache
def _names_by_spelling() -> dict[str, str]:
    groups = [name.partition(".")[0] for name in setting_schemas()]
    return {spelling(name): name for name in (*groups, *setting_schemas(), *_FORMER_NAMES)}


def spelling(name: str) -> str:
    """The same for all the ways to write one name."""
    return re.sub(r"[\s_-]", "", name).casefold()
