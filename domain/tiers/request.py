"""The arguments of `compress`. A key names the zone that it consumes."""

import re
from typing import Any

from pydantic import ConfigDict, Field, field_validator, model_validator

from dsh_ebb.domain.arguments import as_object
from dsh_ebb.domain.model import Frozen

ZONES_BY_KEY = {"l3": 3, "l2": 2, "l1": 1, "l0": 0}
"""Deepest first: written in this order, any part of a batch leaves the tiers in order."""

_TURN = re.compile(r"t?\s*([0-9]{1,9})", re.IGNORECASE)


class Summary(Frozen):
    model_config = ConfigDict(extra="forbid")
    title: str
    summary: str


class AnchoredSummary(Summary):
    to: str

    @field_validator("to", mode="before")
    @classmethod
    def _as_text(cls, to: Any) -> Any:
        return f"{to:g}" if type(to) in (int, float) and 0 <= to < 10**6 else to

    def anchor(self, zone: int) -> str:
        """As the map spells it: `T3` for a turn, and `3` for a count of blocks."""
        turn = _TURN.fullmatch(self.to.strip()) if zone == 0 else None
        return f"T{int(turn[1])}" if turn else self.to.strip()


class CompressRequest(Frozen):
    model_config = ConfigDict(extra="forbid")
    l0: AnchoredSummary | None = Field(
        default=None, description='The oldest turns, through turn `to` ("T19"), become one L1 block.'
    )
    l1: AnchoredSummary | None = Field(
        default=None, description='L1 blocks 1 to `to` ("3") become one L2 block.'
    )
    l2: AnchoredSummary | None = Field(default=None, description="L2 blocks 1 to `to` become one L3 block.")
    l3: Summary | None = Field(default=None, description="All L3 blocks become one.")

    @property
    def by_zone(self) -> dict[int, Summary]:
        return {zone: summary for key, zone in ZONES_BY_KEY.items() if (summary := getattr(self, key))}

    @model_validator(mode="before")
    @classmethod
    def _read_generously(cls, arguments: Any) -> Any:
        return keys_in_use(arguments)


def keys_in_use(arguments: Any) -> Any:
    """A refusal makes the model write its summaries again, so every obvious slip is put right."""
    if not isinstance(arguments := as_object(arguments), dict):
        return arguments
    keys = {}
    for name, value in arguments.items():
        if name.lower() not in ZONES_BY_KEY:
            keys[name] = value
        elif not _is_blank(key := as_object(value)):
            keys[name.lower()] = key
    if len(keys) == 2 and "to" in keys:
        # Models put `to` beside the key. With a single key there is no doubt where it belongs.
        [(name, key)] = (item for item in keys.items() if item[0] != "to")
        if isinstance(key, dict) and key.get("to", keys["to"]) == keys["to"]:
            return {name: key | {"to": keys["to"]}}
    return keys


def _is_blank(key: Any) -> bool:
    """A model that fills in every key of the schema leaves the unused ones without words."""
    return isinstance(key, dict) and not any(str(text).strip() for name, text in key.items() if name != "to")
