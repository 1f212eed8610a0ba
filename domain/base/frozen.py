"""The base of every pydantic model: frozen, and camelCase in JSON like DSH."""

from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

Json = dict[str, Any]


class Frozen(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        defer_build=True,
    )

    def to_json(self) -> Json:
        # Not `model_dump_json`, which refuses the lone surrogates that DSH's text may hold.
        return self.model_dump(mode="json")
