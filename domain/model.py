"""The base of every pydantic model: frozen, and camelCase on the wire like the host."""

from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

Json = dict[str, Any]

_MAX_FAULTS = 20
_RULES = {"model_type": "Input should be an object", "extra_forbidden": "Not accepted here"}


class Frozen(BaseModel):
    model_config = ConfigDict(
        frozen=True, alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True
    )

    def to_json(self) -> Json:
        # Not `model_dump_json`, which refuses the lone surrogates that host text may hold.
        return self.model_dump(mode="json")


def describe_faults(error: ValidationError) -> list[str]:
    """Name each field and rule without quoting the value, which may be conversation text."""
    return [
        f"{'.'.join(map(str, fault['loc'])) or 'value':.80}: {_RULES.get(fault['type'], fault['msg'])}"
        for fault in error.errors(include_input=False)[:_MAX_FAULTS]
    ]
