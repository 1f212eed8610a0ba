"""The base for describing JSON as DSH reads it: nothing is converted, and null does not mean absent."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from dsh_ebb.infra.validation import describe_faults

Name = Annotated[str, Field(min_length=1)]
Count = Annotated[int, Field(ge=0, lt=2**53)]
Positive = Annotated[Count, Field(gt=0)]
Mark = Annotated[bool, Field(gt=False)]
"""True, or else left out."""


class Shape(BaseModel):
    """These models only validate. A default marks a field as optional, and its value is never used."""

    model_config = ConfigDict(strict=True, alias_generator=to_camel, defer_build=True)

    @classmethod
    def fault_in(cls, value: object) -> str | None:
        try:
            cls.model_validate(value)
        except ValidationError as error:
            return f"it is malformed at {describe_faults(error)[0]}"
        return None


def require(holds: object, otherwise: str) -> None:
    """Raise `ValueError` unless the condition holds, which is how a pydantic validator reports a fault."""
    if not holds:
        raise ValueError(otherwise)
