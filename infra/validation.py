"""pydantic's findings about data from outside, without the data."""

from pydantic import ValidationError

_MAX_FAULTS = 20
_RULES = {"model_type": "Input should be an object", "extra_forbidden": "Not accepted here"}


def describe_faults(error: ValidationError) -> list[str]:
    """Name each field and rule without quoting the value, which may be conversation text."""
    return [
        f"{'.'.join(map(str, fault['loc'])) or 'value':.80}: {_RULES.get(fault['type'], fault['msg'])}"
        for fault in error.errors(include_input=False)[:_MAX_FAULTS]
    ]
