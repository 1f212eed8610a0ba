"""The commands that read stored sessions. They take no lock and write nothing."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from dsh_ebb.api.failures import explain
from dsh_ebb.api.home import open_home
from dsh_ebb.cli.options import (
    SYSTEM_LANGUAGE,
    HomeOption,
    JsonOption,
    LanguageOption,
    OptionalSession,
    ProfileOption,
    SessionArgument,
)
from dsh_ebb.cli.output import complain, show, show_json
from dsh_ebb.domain.base.text import encode
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.views.terminal import sessions as words
lazy from dsh_ebb.api.listing import list_sessions
lazy from dsh_ebb.api.session import Session, open_session
lazy from dsh_ebb.services.verification import verify_home
lazy from dsh_ebb.views.context_map import map_text
lazy from dsh_ebb.views.preview import preview_text


def sessions(
    home: HomeOption = None, as_json: JsonOption = False, language: LanguageOption = SYSTEM_LANGUAGE
) -> None:
    """List the sessions in DSH's home, newest first."""
    entries = list_sessions(home)
    if as_json:
        show_json({"sessions": [entry.to_json() for entry in entries]})
    else:
        show(
            words.sessions_text(entries, language)
            if entries
            else words.no_sessions(Home.locate(home).path, language)
        )


def show_map(
    session: SessionArgument,
    at: Annotated[int | None, typer.Option(metavar="SEQ", min=0, help="As it was after this event.")] = None,
    home: HomeOption = None,
    profile: ProfileOption = "web",
    as_json: JsonOption = False,
    language: LanguageOption = SYSTEM_LANGUAGE,
) -> None:
    """Show how full the context is, its summaries, and what can be summarised."""
    view = _open(session, home, profile, at)
    survey = view.map()
    if as_json:
        show_json({"session": view.id, "events": view.events, "surface": view.surface} | survey.to_json())
    else:
        heading = words.map_heading(view.id, view.events, len(view.surface), language)
        show("\n\n".join([heading, words.map_bars(survey, sys.stdout.encoding), map_text(survey, language)]))


def preview(
    session: SessionArgument,
    deep: Annotated[bool, typer.Option("--deep", help="Preview a deep shake.")] = False,
    home: HomeOption = None,
    profile: ProfileOption = "web",
    as_json: JsonOption = False,
    language: LanguageOption = SYSTEM_LANGUAGE,
) -> None:
    """Show what a shake would free, and how many cached tokens it would cost."""
    figures = _open(session, home, profile).preview(deep=deep)
    if as_json:
        show_json(figures.to_json())
    else:
        show(preview_text(figures, language))


def read(
    session: SessionArgument,
    ref: Annotated[str, typer.Argument(metavar="REF", help="From a placeholder, excerpt, block or search.")],
    lines: Annotated[
        str, typer.Option(metavar="RANGE", help="Such as 120-160, or -50 for the last 50.")
    ] = "",
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a removed text. A file or a pipe gets the exact original, in UTF-8."""
    text = _open(session, home).read(ref.strip(), lines=lines)
    if as_json:
        show_json({"ref": ref.strip(), "text": text, "totalLength": len(text)})
    elif sys.stdout.isatty():
        show(text.replace("\r\n", "\n"))
    else:
        sys.stdout.buffer.write(encode(text))


def verify(
    session: OptionalSession = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
    language: LanguageOption = SYSTEM_LANGUAGE,
) -> None:
    """Check that DSH can reopen a session, and that all removed text can be read back."""
    place = open_home(home, session)
    checked = verify_home(place, session, explain)
    for log in checked.unreadable:
        complain(log["problem"])
    if as_json:
        show_json(checked.to_json())
    elif checked.sessions:
        show("\n".join(words.verification_text(result, language) for result in checked.sessions))
    elif checked.ok:
        show(words.no_sessions(place.path, language))
    raise typer.Exit(0 if checked.ok else 1)


def _open(session: str, home: Path | None, profile: str | None = None, at: int | None = None) -> Session:
    """Reading back needs no profile, so it works whatever the state of the settings."""
    return open_session(session, home=home, profile=profile, at=at)


COMMANDS: dict[str, Callable[..., None]] = {
    "sessions": sessions,
    "map": show_map,
    "preview": preview,
    "read": read,
    "verify": verify,
}
