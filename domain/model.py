"""The base of every pydantic model: frozen, and camelCase on the wire like the host."""

from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

Json = dict[str, Any]


class Frozen(BaseModel):
    model_config = ConfigDict(
        frozen=True, alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True
    )

    def to_json(self) -> Json:
        # Not `model_dump_json`, which refuses the lone surrogates that host text may hold.
        return self.model_dump(mode="json")


def first_fault(error: ValidationError) -> str:
    """Name the field and the rule without quoting the value, which may be conversation text."""
    fault = error.errors(include_input=False)[0]
    return f"{'.'.join(map(str, fault['loc'])) or 'value'}: {fault['msg']}"
