"""Noticing when the model has copied a placeholder into a call, as if it were the text that it stands for."""

from collections.abc import Iterator

from dsh_ebb.domain.conversation.calls import OUR_TOOLS, arguments_of
from dsh_ebb.domain.conversation.markers import PLACEHOLDER, PLACEHOLDER_START
from dsh_ebb.domain.conversation.nodes import Part
from dsh_ebb.domain.conversation.surface import Surface

# These arguments name text to look for, so a placeholder there is being found or taken out again.
_SOUGHT = frozenset({"old_string", "old_str", "pattern", "query", "queries"})


def calls_with_placeholders(surface: Surface) -> list[Part]:
    """Among the successful calls of the step that has just ended."""
    results = surface.last_speaker.results if surface.last_speaker else []
    return [
        call
        for call in (result.call for result in results if result.call and not result.is_error)
        if call.tool not in OUR_TOOLS
        and PLACEHOLDER_START.encode() in call.data
        and any(map(PLACEHOLDER.search, _texts(arguments_of(call))))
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
