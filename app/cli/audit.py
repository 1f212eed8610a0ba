"""The commands that show what has left the context: as a list, and as a page."""

import json
import sys
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from dsh_ebb.api.failures import explain
from dsh_ebb.cli.options import (
    SYSTEM_LANGUAGE,
    HomeOption,
    JsonOption,
    LanguageOption,
    OptionalSession,
    ProfileOption,
    SessionArgument,
)
from dsh_ebb.cli.output import complain, progress_bar, show, show_json
from dsh_ebb.domain.audit import Actor, Kind, Status
from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.infra.times import epoch_ms
from dsh_ebb.views.terminal import audit as view
lazy from dsh_ebb.api.audit import audit_sessions
lazy from dsh_ebb.api.report import write_report


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


def _checked_time(text: str | None) -> str | None:
    try:
        if text is not None:
            epoch_ms(text)
    except RefusedError as error:
        raise typer.BadParameter(explain(error)) from None
    return text


def _checked_statuses(words: list[str] | None) -> list[str] | None:
    if unknown := set(words or ()) - {"pending", *Status}:
        raise typer.BadParameter(view.not_a_status(unknown.pop()))
    return words


def _filter(help_text: str, **options: Any) -> Any:
    return typer.Option(help=help_text, rich_help_panel="Filters", **options)


def audit(
    only: OptionalSession = None,
    session: Annotated[str | None, _filter("The same as the argument.", metavar="SESSION")] = None,
    workspace: Annotated[Path | None, _filter("Sessions in this folder or below it.")] = None,
    since: Annotated[
        str | None,
        _filter(
            "From this age (12h, 7d), date (2027-01-31) or time.", metavar="TIME", callback=_checked_time
        ),
    ] = None,
    until: Annotated[
        str | None,
        _filter(
            "Up to this age, date or time. A date includes its whole day.",
            metavar="TIME",
            callback=_checked_time,
        ),
    ] = None,
    kind: Annotated[list[Kind] | None, _filter("What was done. Repeatable.")] = None,
    status: Annotated[
        list[str] | None, _filter(f"pending, {', '.join(Status)}. Repeatable.", callback=_checked_statuses)
    ] = None,
    actor: Annotated[list[Actor] | None, _filter("Who did it. Repeatable.")] = None,
    home: HomeOption = None,
    form: Annotated[
        Format | None, typer.Option("--format", help="How to print.", show_default="table")
    ] = None,
    as_json: JsonOption = False,
    language: LanguageOption = SYSTEM_LANGUAGE,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV for a spreadsheet.")] = False,
) -> None:
    """List what was removed, when, by whom, and how many tokens that freed."""
    forms = {form, Format.JSON if as_json else None, Format.CSV if as_csv else None} - {None}
    if len(forms) > 1:
        raise typer.BadParameter(view.ONE_FORMAT)
    if only is not None and session is not None:
        raise typer.BadParameter(view.ONE_SESSION)
    found = audit_sessions(
        session if only is None else only,
        home=home,
        workspace=workspace,
        since=since,
        until=until,
        kind=kind or (),
        status=status or (),
        actor=actor or (),
        progress=progress_bar(view.READING_LOGS),
    )
    for problem in found.unreadable.values():
        complain(view.skipped_log(problem))
    if Format.JSON in forms:
        # Indenting takes Python's slow encoder, so it is only for a person at a terminal.
        show(json.dumps(found.to_json(), indent=2 if sys.stdout.isatty() else None))
    elif Format.CSV in forms:
        show(view.audit_csv(found.operations, for_a_file=not sys.stdout.isatty()))
    else:
        show(view.audit_text(found, language))


def report(
    session: SessionArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The HTML file to write.")],
    with_text: Annotated[
        bool, typer.Option("--with-text", help="Include titles, the start of each prompt, and the workspace.")
    ] = False,
    home: HomeOption = None,
    profile: ProfileOption = "web",
    as_json: JsonOption = False,
    language: LanguageOption = SYSTEM_LANGUAGE,
) -> None:
    """Write a self-contained page: context size over time, the map and the history."""
    size = write_report(session, output, with_text=with_text, home=home, profile=profile, language=language)
    if as_json:
        show_json({"output": str(output), "bytes": size, "withText": with_text})
    else:
        show(view.report_written(output, size, language, with_text=with_text))


COMMANDS: dict[str, Callable[..., None]] = {"audit": audit, "report": report}
