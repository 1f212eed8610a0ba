"""The commands that show what the model sees, what it no longer does, and all that was ever said."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from dsh_ebb.cli.options import (
    SYSTEM_LANGUAGE,
    AtOption,
    HomeOption,
    JsonOption,
    LanguageOption,
    SessionArgument,
)
from dsh_ebb.cli.output import show, show_json, warn
lazy from dsh_ebb.api.export import export_session
lazy from dsh_ebb.api.session import open_session
lazy from dsh_ebb.views.terminal.contents import context_sections, removed_text
lazy from dsh_ebb.views.transcript import export_written


def show_context(
    session: SessionArgument,
    at: AtOption = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
    language: LanguageOption = SYSTEM_LANGUAGE,
) -> None:
    """Print the context as the model gets it, summaries and placeholders included."""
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
    removed = open_session(session, home=home, at=at).removed()
    if as_json:
        show_json(removed.to_json())
    else:
        show(removed_text(removed, language))


def export(
    session: SessionArgument,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="The file to write.", show_default="stdout"),
    ] = None,
    reasoning: Annotated[bool, typer.Option(help="Include the model's reasoning.")] = True,
    tool_output: Annotated[bool, typer.Option(help="Include what tools returned.")] = True,
    home: HomeOption = None,
    as_json: JsonOption = False,
    language: LanguageOption = SYSTEM_LANGUAGE,
) -> None:
    """Print the whole original conversation as Markdown, whatever has left the context."""
    text = export_session(
        session,
        output,
        reasoning=reasoning,
        tool_output=tool_output,
        as_json=as_json,
        home=home,
        language=language,
    )
    if output is None:
        show(text.removesuffix("\n"))
    else:
        warn(export_written(output, language))


COMMANDS: dict[str, Callable[..., None]] = {"show": show_context, "removed": list_removed, "export": export}
