"""A call's arguments as plain text, without the escapes of their JSON."""

from difflib import unified_diff
from itertools import islice

from dsh_ebb.domain.base.text import stringify
from dsh_ebb.domain.conversation.calls import arguments_of
from dsh_ebb.domain.conversation.nodes import Part

_BEFORE_AND_AFTER = (("old_string", "new_string"), ("old_str", "new_str"), ("oldText", "newText"))
_LONGEST_DIFF = 500
"""In lines. Comparing takes quadratic time, so a longer edit is given as it is."""


def decoded_arguments(call: Part) -> str:
    if not (arguments := arguments_of(call)):
        return call.text
    for old, new in _BEFORE_AND_AFTER:
        if diff := _shorter_diff(arguments.get(old), arguments.get(new)):
            arguments = {name: value for name, value in arguments.items() if name not in (old, new)}
            arguments[f"{old} → {new}"] = diff
    texts = ((name, v if isinstance(v, str) else stringify(v)) for name, v in arguments.items())
    return "\n".join(f"{name}:\n{text}" if "\n" in text else f"{name}: {text}" for name, text in texts)


def _shorter_diff(old: object, new: object) -> str | None:
    """It keeps every unchanged line, so that a search still finds each."""
    if not (isinstance(old, str) and isinstance(new, str)):
        return None
    before, after = old.split("\n"), new.split("\n")
    if max(len(before), len(after)) > _LONGEST_DIFF or set(before).isdisjoint(after):
        return None
    diff = "\n".join(islice(unified_diff(before, after, n=_LONGEST_DIFF, lineterm=""), 3, None))
    return diff if len(diff) < len(old) + len(new) else None
