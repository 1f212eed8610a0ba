"""The arguments of the four tools, as the model is told of them and as models really send them.

A value with one obvious reading is taken that way. A class's docstring is the description that the model
sees. None quotes a setting, so the start of every request stays the same.
"""

import json
from contextlib import suppress
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.conversation.calls import COMPRESS, CONTEXT_MAP, CONTEXT_SEARCH, SHAKE_READ
from dsh_ebb.domain.recall.search import MAX_HITS, MAX_QUERY
from dsh_ebb.domain.settings import MAX_SAFE_INTEGER
from dsh_ebb.domain.tiers.compress import Summary

_TIERS = {"l0": 0, "l1": 1, "l2": 2, "l3": 3}

_Limit = Annotated[
    int,
    Field(ge=0),
    # JavaScript writes a huge number as a float, which would not pass for an integer.
    BeforeValidator(lambda limit: min(limit, MAX_SAFE_INTEGER) if isinstance(limit, float) else limit),
]
"""Zero stands for the default, and the tool clamps what is too large."""


def _joined_by(separator: str) -> BeforeValidator:
    return BeforeValidator(
        lambda value: separator.join(map(str, value)) if isinstance(value, list) else value
    )


_Lines = Annotated[str, Field(max_length=MAX_QUERY), _joined_by("-")]
_Choices = Annotated[str, Field(max_length=MAX_QUERY), _joined_by(",")]
_Scope = Annotated[Literal["session", "workspace"], BeforeValidator(lambda scope: str(scope).strip().lower())]


class Tool(Frozen):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)
    read_only: ClassVar[bool] = True

    @model_validator(mode="before")
    @classmethod
    def _read_generously(cls, arguments: Any) -> Any:
        return _as_object({} if arguments is None else arguments)


class ShakeRead(Tool):
    """Read the original text or image behind a ref (shake:…). Refs stand in [Removed …] placeholders and
    [History] sections, which record earlier work and are never new words from the user. A program gets JSON:
    text, done, nextOffset. If it is marked stale, read the file again before editing."""

    ref: str
    offset: int = Field(default=0, ge=0, description="Start, in code points.")
    limit: _Limit = Field(default=0, description="Page size, in code points.")
    lines: _Lines = Field(default="", description='"120-160", or "-50" for the last 50.')


class ContextSearch(Tool):
    """Search everything removed from this conversation: for the exact text, else by keywords. Hits show the
    matching lines, often enough to answer from, and a ref for shake_read. A program gets JSON: hits."""

    query: str = Field(max_length=MAX_QUERY)
    regex: bool = False
    source: _Choices = Field(
        default="", description="Only from this tool, path, command, user, assistant, reasoning or failed."
    )
    turns: _Choices = Field(default="", description='"T12" or "T3-T9".')
    ref: str = Field(default="", description="Only inside this ref.")
    scope: _Scope = Field(default="session", description='"workspace" adds other sessions, if allowed.')
    limit: _Limit = Field(default=0, description=f"Hits, at most {MAX_HITS}.")
    skip: int = Field(default=0, ge=0, le=MAX_SAFE_INTEGER, description="Hits to pass over.")

    @model_validator(mode="before")
    @classmethod
    def _take_a_pattern_as_the_query(cls, arguments: Any) -> Any:
        arguments = _as_object(arguments)
        pattern = arguments.get("regex") if isinstance(arguments, dict) else None
        is_pattern = isinstance(pattern, str) and arguments.get("query", pattern) == pattern
        return arguments | {"query": pattern, "regex": True} if is_pattern else arguments


class ShowMap(Tool):
    """Show context usage, the summary tiers, what compress accepts now and how to write a summary."""


class _Key(Tool):
    model_config = ConfigDict(extra="forbid")
    title: str
    summary: str


class _KeyWithEnd(_Key):
    to: str


class Compress(Tool):
    """Replace old, finished history with summaries that you write; the originals stay readable. Get a
    fresh map first, from context_map or a reminder, and copy each `to` from it. Send this call alone."""

    model_config = ConfigDict(extra="forbid")
    read_only = False

    l0: _KeyWithEnd | None = Field(
        default=None, description='The oldest turns, through turn `to` ("T19"), become one L1 block.'
    )
    l1: _KeyWithEnd | None = Field(default=None, description='L1 blocks 1 to `to` ("3") become one L2 block.')
    l2: _KeyWithEnd | None = Field(default=None, description="L2 blocks 1 to `to` become one L3 block.")
    l3: _Key | None = Field(default=None, description="All L3 blocks become one.")


TOOLS: dict[str, type[Tool]] = {
    SHAKE_READ: ShakeRead,
    CONTEXT_SEARCH: ContextSearch,
    CONTEXT_MAP: ShowMap,
    COMPRESS: Compress,
}


def read_compress(arguments: object) -> tuple[dict[int, Summary], set[int], ValidationError | None]:
    """The well-formed summaries by tier, the tiers of the malformed ones, and what is malformed."""
    keys, error = _keys_in_use(_as_object({} if arguments is None else arguments)), None
    try:
        Compress.model_validate(keys)
    except ValidationError as found:
        error = found
    given = {name: keys[name] for name in _TIERS if isinstance(keys, dict) and name in keys}
    summaries = {}
    for name, value in given.items():
        with suppress(ValidationError):
            key = getattr(Compress.model_validate({name: value}), name)
            summaries[_TIERS[name]] = Summary(key.title, key.summary, getattr(key, "to", ""))
    return summaries, {_TIERS[name] for name in given} - summaries.keys(), error


def _as_object(value: Any) -> Any:
    """Unpack an object that was sent as a JSON string, and drop the options that it leaves unused."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if not isinstance(value, dict):
        return value
    return {key: member for key, member in value.items() if member not in (None, "")}


def _keys_in_use(arguments: Any) -> Any:
    """A refusal makes the model write its summaries again, so every obvious slip is put right."""
    if not isinstance(arguments, dict):
        return arguments
    keys = {}
    for name, value in arguments.items():
        if name.lower() not in _TIERS:
            keys[name] = value
        elif not _is_blank(key := _as_object(value)):
            keys[name.lower()] = key
    if len(keys) == 2 and "to" in keys:
        # Models put `to` beside the key. With a single key there is no doubt where it belongs.
        [(name, key)] = (item for item in keys.items() if item[0] != "to")
        if isinstance(key, dict) and key.get("to", keys["to"]) == keys["to"]:
            return {name: key | {"to": keys["to"]}}
    return keys


def _is_blank(key: Any) -> bool:
    """A model that fills in every key of the schema leaves the unused ones without words."""
    if not isinstance(key, dict):
        return key is None
    return not any(str(text).strip() for name, text in key.items() if name != "to")
