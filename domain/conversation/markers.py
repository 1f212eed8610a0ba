"""The fixed words around what we put into the context: placeholders, and the frame of excerpts and blocks.

Excerpts and blocks have the user role and reach the model in one message with real prompts. So each says
where it begins and ends, and no quoted text can pass for either line.
"""

import re

OPENING = "[History: earlier work, not the user's words]"
PLACEHOLDER_START = "[Removed "
PLACEHOLDER = re.compile(r'\[Removed [^\n]{0,900}?shake_read ref=\\?"shake:[12]:[^"\n]+"\]')
_LOOK_ALIKE = re.compile(r"\[(?=\s*(?:history\s*:|end\s+of\s+history))", re.IGNORECASE)


def defuse(text: str) -> str:
    return _LOOK_ALIKE.sub("(", text)


def as_history(body: str, postscript: str = "") -> str:
    closing = f"[End of history; {defuse(postscript)}]" if postscript else "[End of history]"
    return f"{OPENING}\n{defuse(body)}\n{closing}"


def placeholder(what: str, length: int, ref: str) -> str:
    return f"{PLACEHOLDER_START}{what}, {length} chars; {read_hint(ref)}]"


def read_hint(ref: str) -> str:
    return f'shake_read ref="{ref}"'
