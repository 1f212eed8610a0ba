"""The commands that show what has left the context: as a list, and as a page."""

import csv
import io
import json
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dsh_ebb.cli.options import HomeOption, JsonOption, OptionalSession, ProfileOption, SessionArgument
from dsh_ebb.cli.output import local_time, show, show_json, show_table, warn
from dsh_ebb.domain.audit import JSON_FIELDS, Actor, AuditEntry, Kind, Status
from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.infra.times import epoch_ms

if TYPE_CHECKING:
    from dsh_ebb.services.audit import Audit

# Where a spreadsheet could begin a formula. In some locales it splits cells at semicolons.
_FORMULA = re.compile(r"""(?:\A|(?<=[;\t\n]))(?=[ "]*[-=+@－＝＋＠])|\A(?=\s)""")
_BYTE_ORDER_MARK = "\ufeff"
"""Without it, Excel reads the file in the system's code page."""


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


def _checked_time(text: str | None) -> str | None:
    try:
        if text is not None:
            epoch_ms(text)
    except RefusedError as error:
        raise typer.BadParameter(str(error)) from None
    return text


def _checked_statuses(words: list[str] | None) -> list[str] | None:
    if unknown := set(words or ()) - {"pending", *Status}:
        raise typer.BadParameter(f"{unknown.pop()!r} is not a status.")
    return words


def _filter(help_text: str, **options: Any) -> Any:
    return typer.Option(help=help_text, rich_help_panel="Filters", **options)


def audit(
    only: OptionalSession = None,
    session: Annotated[str | None, _filter("The same as the argument.", metavar="SESSION")] = None,
    workspace: Annotated[Path | None, _filter("Sessions in this folder or below it.")] = None,
    since: Annotated[
        str | None,
        _filter("An age (12h, 7d) or an ISO date or time.", metavar="TIME", callback=_checked_time),
    ] = None,
    until: Annotated[
        str | None, _filter("Likewise. A date includes its day.", metavar="TIME", callback=_checked_time)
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
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV for a spreadsheet.")] = False,
) -> None:
    """List what was removed, when, by whom and with what saving, and what is pending."""
    from dsh_ebb.services.audit import audit_sessions

    forms = {form, Format.JSON if as_json else None, Format.CSV if as_csv else None} - {None}
    if len(forms) > 1:
        raise typer.BadParameter("Choose one of --json, --csv and --format.")
    if only is not None and session is not None:
        raise typer.BadParameter("Give SESSION or --session, not both.")
    found = audit_sessions(
        session if only is None else only,
        home=home,
        workspace=workspace,
        since=since,
        until=until,
        kind=kind or (),
        status=status or (),
        actor=actor or (),
        progress=_progress_bar if sys.stderr.isatty() else iter,
    )
    for problem in found.unreadable.values():
        warn(f"dsh-ebb: skipped a log. {problem}")
    if Format.JSON in forms:
        # Indenting takes Python's slow encoder, so it is only for a person at a terminal.
        show(json.dumps(found.to_json(), indent=2 if sys.stdout.isatty() else None))
    elif Format.CSV in forms:
        _show_csv(found.operations)
    else:
        _show_audit(found)


def report(
    session: SessionArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The HTML file to write.")],
    with_text: Annotated[
        bool, typer.Option("--with-text", help="Include titles, the start of each prompt, and the workspace.")
    ] = False,
    home: HomeOption = None,
    profile: ProfileOption = "web",
    as_json: JsonOption = False,
) -> None:
    """Write a self-contained page: context size over time, the map and the history."""
    from dsh_ebb.api.report import write_report

    size = write_report(session, output, with_text=with_text, home=home, profile=profile)
    if as_json:
        show_json({"output": str(output), "bytes": size, "withText": with_text})
    else:
        holds = (
            "holds conversation text; read it before you share it"
            if with_text
            else "holds no conversation text"
        )
        show(f"Wrote {output} ({size / 1000:,.0f} KB). It {holds}.")


def _progress_bar(logs: Sequence[Path]) -> Iterable[Path]:
    from rich.console import Console
    from rich.progress import track

    return track(logs, "Reading logs", console=Console(stderr=True), transient=True)


def _show_audit(found: "Audit") -> None:
    if found.operations:
        headings = "time", "session", "kind", "by", "why", "status", "messages", "freed", "workspace"
        show_table(headings, map(_table_row, found.operations))
        show("")
    show(
        f"Operations: {len(found.operations):,}, pending: {len(found.pending):,}, "
        f"tokens freed: {found.tokens_freed:,}, sessions read: {found.sessions:,}"
    )


def _table_row(entry: AuditEntry) -> tuple[str | int, ...]:
    notes = [entry.cause] if entry.cause else []
    if entry.inherited and entry.status != Status.INHERITED:
        notes.append("inherited")
    status = f"{entry.status} ({', '.join(notes)})" if notes else entry.status
    what = local_time(entry.time_ms), entry.session, entry.kind, entry.actor, entry.reason or ""
    return *what, status, entry.messages, entry.tokens_freed, entry.workspace or ""


def _show_csv(entries: Iterable[AuditEntry]) -> None:
    sheet = io.StringIO()
    writer = csv.writer(sheet, lineterminator="\n")
    writer.writerow(JSON_FIELDS)
    writer.writerows(map(_csv_cell, entry.to_json().values()) for entry in entries)
    show(("" if sys.stdout.isatty() else _BYTE_ORDER_MARK) + sheet.getvalue().removesuffix("\n"))


def _csv_cell(value: object) -> object:
    if isinstance(value, dict):
        value = " ".join(f"{tool}:{count}" for tool, count in value.items())
    return _FORMULA.sub("'", value) if isinstance(value, str) else value


COMMANDS: dict[str, Callable[..., None]] = {"audit": audit, "report": report}
