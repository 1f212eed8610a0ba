"""Tool arguments as models send them. A value with one obvious reading is taken that way."""

import json
from contextlib import suppress
from typing import Any


def as_object(value: Any) -> Any:
    """Unpack an object that was sent as a JSON string, and drop the options that it leaves unused."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if not isinstance(value, dict):
        return value
    return {key: member for key, member in value.items() if member not in (None, "", "null")}
