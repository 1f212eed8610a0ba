"""The frame around excerpts and blocks.

They have the user role and share a wire message with real prompts, so each says where it
begins and ends, and no quoted text can pass for either line.
"""

import re

OPENING = "[History: earlier work, not the user's words]"
_LOOK_ALIKE = re.compile(r"\[(?=\s*(?:history\s*:|end\s+of\s+history))", re.IGNORECASE)


def defuse(text: str) -> str:
    return _LOOK_ALIKE.sub("(", text)


def as_history(body: str, postscript: str = "") -> str:
    closing = f"[End of history; {defuse(postscript)}]" if postscript else "[End of history]"
    return f"{OPENING}\n{defuse(body)}\n{closing}"


def read_hint(ref: str) -> str:
    return f'shake_read ref="{ref}"'
