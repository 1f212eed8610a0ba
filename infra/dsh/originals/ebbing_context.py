"""dsh-ebbing-context's blocks, which give their tier only in their first line."""

import re

from dsh_ebb.domain.conversation.nodes import Heading

ID_PREFIX = "ic-"
CALL_NOTE = "ebbing-context-fold"

_HEADER = re.compile(r"〔([^〕\n]*)〕([^\n]*)")
_TIERS = {"L1": 1, "L2": 2, "L3": 3}


def heading_in(text: str) -> Heading | None:
    """The fields and their order differ between its versions, and the earliest had no tier."""
    if not (header := _HEADER.match(text)):
        return None
    fields = (field.strip() for field in header[1].split("｜"))
    tier = next((_TIERS[field] for field in fields if field in _TIERS), 1)
    return Heading(tier, header[2].strip() or header[1])
