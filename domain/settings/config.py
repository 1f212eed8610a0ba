"""Reads a config as people write it. The engine, the card and the CLI all read through `Config.parse`."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from enum import Enum, auto
from typing import Any

from pydantic import ValidationError

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.settings import Settings, Unit, setting_schemas
from dsh_ebb.domain.settings.keys import Entry, entries_of, is_group, nested
from dsh_ebb.domain.settings.values import read_choice, read_flag, read_names, read_number

_MODELS = "models"
_THE_SAME_FOR_ALL_MODELS = (_MODELS, "language")
_ONE_PERCENT = {Unit.SHARE: Decimal("0.01"), Unit.PERCENT: Decimal(1)}


class Expression(str):
    """A `!!js` value, which only DSH can evaluate."""


class Fault(Enum):
    """Why a value cannot be used. Any fault stops dsh-ebb from writing."""

    UNKNOWN_KEY = auto()
    NOT_A_GROUP = auto()
    NOT_ALLOWED = auto()
    AMBIGUOUS = auto()
    SET_TWICE = auto()
    NOT_BY_MODEL = auto()


class Note(Enum):
    """Why a value may not do what its author meant. A note stops nothing."""

    UNEVALUATED = auto()
    FEW_TOKENS = auto()
    SMALL_PERCENTAGE = auto()
    PAGE_CAPPED = auto()
    UNKNOWN_TOOLS = auto()


@dataclass(frozen=True, slots=True)
class Finding:
    kind: Fault | Note
    entry: Entry
    values: Sequence[Any] = ()
    """The readings or names that it is about."""


@dataclass(frozen=True, slots=True)
class Config:
    settings: Settings
    """The default stands in for each value that cannot be used, so that recall still works."""
    values: Json = field(default_factory=dict)
    """The usable values as they were read, by dotted name."""
    faults: Sequence[Finding] = ()
    notes: Sequence[Finding] = ()
    entries: Sequence[Entry] = field(default=(), compare=False)

    def with_tools(self, tools: Collection[str]) -> Config:
        """The same, with a note for each protected tool that is none of these."""
        return self.of(self.entries, tools) if "protectedTools" in self.values else self

    @classmethod
    def parse(cls, raw: object) -> Config:
        return cls.of(entries_of(raw))

    @classmethod
    def of(cls, entries: Iterable[Entry], tools: Collection[str] = ()) -> Config:
        """`tools` are the names of the host's tools, if they are known."""
        entries = sorted(entries, key=lambda entry: entry.is_fallback)
        values: Json = {}
        sources: dict[str, Entry] = {}
        findings: list[Finding] = []
        for entry in entries:
            if entry.is_fallback and entry.name in values:
                continue
            value = _read_models(entry, findings) if entry.name == _MODELS else _read(entry)
            if isinstance(value, Finding):
                findings.append(value)
            elif value is not None and values.setdefault(entry.name, value) != value:
                findings.append(Finding(Fault.SET_TWICE, entry))
            elif value is not None:
                sources[entry.name] = entry
        settings = Settings.model_validate(nested(values))
        for name, entry in sources.items():
            findings += _doubts(entry, values[name], settings, tools)
        faults = [finding for finding in findings if isinstance(finding.kind, Fault)]
        notes = [finding for finding in findings if isinstance(finding.kind, Note)]
        return cls(settings, values, faults, notes, entries)


def _read(entry: Entry) -> object:
    """The entry's value, None if it is blank, or the finding that keeps it from being used."""
    schema, typed = setting_schemas().get(entry.name), entry.typed
    if schema is None and not is_group(entry.name):
        return Finding(Fault.UNKNOWN_KEY, entry)
    if isinstance(typed, Expression):
        return Finding(Note.UNEVALUATED, entry)
    if schema is None:
        return Finding(Fault.NOT_A_GROUP, entry)
    if typed is None or (isinstance(typed, str) and not typed.strip() and schema["type"] != "array"):
        return None
    allowed = [value for value in _readings(entry, schema) if _is_allowed(entry.name, value)]
    if len(allowed) == 1:
        return allowed[0]
    return Finding(Fault.AMBIGUOUS if allowed else Fault.NOT_ALLOWED, entry, allowed)


def _read_models(entry: Entry, findings: list[Finding]) -> object:
    """Each model's settings are read like a config of their own. What is found there joins `findings`."""
    typed = entry.typed
    if isinstance(typed, str) and not isinstance(typed, Expression):
        with suppress(ValueError, RecursionError):
            typed = json.loads(typed)  # The card has a text box for it.
    if not isinstance(typed, dict):
        return _read(entry)
    models = {}
    for model, raw in typed.items():
        entries = list(entries_of(raw))
        config = Config.of(own for own in entries if own.name not in _THE_SAME_FOR_ALL_MODELS)
        shared = [Finding(Fault.NOT_BY_MODEL, own) for own in entries if own.name in _THE_SAME_FOR_ALL_MODELS]
        for found in (*config.faults, *config.notes, *shared):
            path = (*entry.path, str(model), *found.entry.path)
            findings.append(replace(found, entry=replace(found.entry, path=path, within=_MODELS)))
        models[str(model)] = nested(config.values)
    return models


def _readings(entry: Entry, schema: Json) -> Sequence[object]:
    if "enum" in schema:
        return read_choice(entry.typed, schema["enum"])
    if schema["type"] == "boolean":
        return read_flag(entry.typed)
    if schema["type"] == "object":
        return []
    if schema["type"] == "array":
        return read_names(entry.typed)
    unit = schema.get("unit", "")
    numbers = read_number(entry.typed, whole=schema["type"] == "integer", one_percent=_ONE_PERCENT.get(unit))
    if unit == Unit.SHARE and entry.name.endswith("Pct"):
        # The name invites a percentage, and no share is over 1.
        return [number / 100 if 1 < number <= 100 else number for number in numbers]
    return numbers


def _is_allowed(name: str, value: object) -> bool:
    try:
        Settings.model_validate(nested({name: value}))
    except ValidationError:
        return False
    return True


def _doubts(entry: Entry, value: Any, settings: Settings, tools: Collection[str]) -> Iterator[Finding]:
    schema = setting_schemas()[entry.name]
    if schema.get("unit") == Unit.TOKENS and _may_have_lost_its_thousands(value, schema["default"]):
        yield Finding(Note.FEW_TOKENS, entry, [value, value * 1000])
    if schema.get("unit") == Unit.PERCENT and 0 < value < 1:
        yield Finding(Note.SMALL_PERCENTAGE, entry, [value, value * 100])
    if entry.name == "readDefaultLimit" and value > settings.read_max_limit:
        yield Finding(Note.PAGE_CAPPED, entry, [settings.read_max_limit])
    if entry.name == "protectedTools" and tools:
        known = {tool.casefold() for tool in (*tools, *schema["default"])}
        if unknown := [name for name in value if name.casefold() not in known]:
            yield Finding(Note.UNKNOWN_TOOLS, entry, unknown)


def _may_have_lost_its_thousands(tokens: int, default: int) -> bool:
    """YAML turns an unquoted `8.000` into 8 before we see it, so its small size is the only sign."""
    is_a_setting_of_thousands = default == 0 or default >= 400
    return is_a_setting_of_thousands and 0 < tokens < min(1000, max(100, default // 20))
