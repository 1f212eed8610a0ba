"""The `search` command."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from dsh_ebb.cli.options import SESSION_HELP, HomeOption, JsonOption
from dsh_ebb.cli.output import progress_bar, show, show_json, warn
from dsh_ebb.views.terminal import sessions as words
lazy from dsh_ebb.api.search import search_sessions
lazy from dsh_ebb.api.session import open_session
lazy from dsh_ebb.views.recall import hits_text


def search(
    arguments: Annotated[
        list[str],
        typer.Argument(
            metavar="[SESSION] QUERY",
            help=f"QUERY is exact text or keywords; case is ignored. SESSION: {SESSION_HELP}",
        ),
    ],
    everywhere: Annotated[
        bool, typer.Option("--all", help="Search all that was said in every session.")
    ] = False,
    workspace: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="The same, for sessions in this folder or below it.")
    ] = None,
    regex: Annotated[bool, typer.Option("--regex", help="QUERY is a regular expression (RE2).")] = False,
    source: Annotated[
        str, typer.Option(help="Only from this tool, path, command, user, assistant, reasoning or failed.")
    ] = "",
    turns: Annotated[str, typer.Option(metavar="RANGE", help="Such as T12 or T3-T9.")] = "",
    ref: Annotated[str, typer.Option("--ref", metavar="REF", help="Only inside this ref of SESSION.")] = "",
    limit: Annotated[int, typer.Option(min=1, max=10**6, help="How many hits to show.")] = 20,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Search what has left one context, or all of many sessions: for the exact text, or else by its words."""
    if everywhere or workspace is not None:
        if ref:
            raise typer.BadParameter(words.REF_NEEDS_A_SESSION)
        found = search_sessions(
            " ".join(arguments),
            home=home,
            workspace=workspace,
            regex=regex,
            source=source,
            turns=turns,
            limit=limit,
            progress=progress_bar(words.INDEXING),
        )
    else:
        session, *query = arguments
        if not query:
            raise typer.BadParameter(words.WHERE_TO_SEARCH)
        stored = open_session(session, home=home)
        found = stored.search(" ".join(query), regex=regex, source=source, turns=turns, ref=ref, limit=limit)
    if as_json:
        show_json(found.to_json())
    else:
        show(hits_text(found))
        if found.more:
            warn(words.MORE_HITS)


COMMANDS: dict[str, Callable[..., None]] = {"search": search}
