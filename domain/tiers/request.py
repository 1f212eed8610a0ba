"""The arguments of `compress`. A key names the zone that it consumes."""

from typing import Any

from pydantic import ConfigDict, Field, model_validator

from dsh_ebb.domain.model import Frozen

ZONES_BY_KEY = {"l3": 3, "l2": 2, "l1": 1, "l0": 0}
"""Deepest first: written in this order, any part of a batch leaves the tiers in order."""


class Summary(Frozen):
    model_config = ConfigDict(extra="forbid", strict=True)
    title: str
    summary: str


class AnchoredSummary(Summary):
    to: str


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

    @model_validator(mode="before")
    @classmethod
    def _move_stray_anchor(cls, arguments: Any) -> Any:
        """Models put `to` beside the key. With a single key there is no doubt where it belongs."""
        if isinstance(arguments, dict) and len(arguments) == 2 and "to" in arguments:
            [(key, value)] = (item for item in arguments.items() if item[0] != "to")
            if isinstance(value, dict) and value.get("to", arguments["to"]) == arguments["to"]:
                return {key: value | {"to": arguments["to"]}}
        return arguments

    @property
    def by_zone(self) -> dict[int, Summary]:
        return {zone: summary for key, zone in ZONES_BY_KEY.items() if (summary := getattr(self, key))}
