"""The commands that show what the model sees, and what it no longer does."""

from collections.abc import Callable

from dsh_ebb.cli.options import (
    SYSTEM_LANGUAGE,
    AtOption,
    HomeOption,
    JsonOption,
    LanguageOption,
    SessionArgument,
)
from dsh_ebb.cli.output import show, show_json


def show_context(
    session: SessionArgument,
    at: AtOption = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
    language: LanguageOption = SYSTEM_LANGUAGE,
) -> None:
    """Print the context as the model gets it, summaries and placeholders included."""
    from dsh_ebb.api.session import open_session
    from dsh_ebb.views.terminal.contents import context_sections

    context = open_session(session, home=home, at=at).show()
    if as_json:
        show_json(context.to_json())
    else:
        for section in context_sections(context, language):
            show(section)


def list_removed(
    session: SessionArgument,
    at: AtOption = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
    language: LanguageOption = SYSTEM_LANGUAGE,
) -> None:
    """List what has left the context, with its ref and the operation that removed it."""
    from dsh_ebb.api.session import open_session
    from dsh_ebb.views.terminal.contents import removed_text

    removed = open_session(session, home=home, at=at).removed()
    if as_json:
        show_json(removed.to_json())
    else:
        show(removed_text(removed, language))


COMMANDS: dict[str, Callable[..., None]] = {"show": show_context, "removed": list_removed}
