"""Noticing when the model has copied a placeholder into a call, as if it were the text that it stands for."""

import re
from collections.abc import Iterator

from dsh_ebb.domain.calls import arguments_of
from dsh_ebb.domain.log.nodes import Part
from dsh_ebb.domain.state import SessionState
from dsh_ebb.domain.tools import OUR_TOOLS

PLACEHOLDER_START = "[Removed "
_PLACEHOLDER = re.compile(r'\[Removed [^\n]{0,600}?shake_read ref=\\?"shake:[12]:')
# These arguments name text to look for, so a placeholder there is being found or taken out again.
_SOUGHT = frozenset({"old_string", "old_str", "pattern", "query", "queries"})


def calls_with_placeholders(state: SessionState) -> list[Part]:
    """Among the successful calls of the step that has just ended."""
    step = state.surface.last_speaker
    if not step or not state.recall.removed:
        return []
    calls = [result.call for result in step.results if result.call and not result.is_error]
    return [
        call
        for call in calls
        if call.tool not in OUR_TOOLS
        and PLACEHOLDER_START.encode() in call.data
        and any(map(_PLACEHOLDER.search, _texts(arguments_of(call))))
    ]


def _texts(arguments: object) -> Iterator[str]:
    waiting = [arguments]
    while waiting:
        match waiting.pop():
            case str(text):
                yield text
            case list(items):
                waiting += items
            case dict(members):
                waiting += (value for key, value in members.items() if key not in _SOUGHT)
