"""The commands that read stored sessions. They take no lock and write nothing."""

import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dsh_ebb.cli.options import HomeOption, JsonOption, OptionalSession, ProfileOption, SessionArgument
from dsh_ebb.cli.output import local_time, show, show_json, show_table, warn
from dsh_ebb.domain.base.errors import RefusedError, UnreadableLogError
from dsh_ebb.domain.base.text import encode
from dsh_ebb.infra.dsh.home import Home

if TYPE_CHECKING:
    from dsh_ebb.api.session import Session

_BAR_WIDTH = 30


def sessions(home: HomeOption = None, as_json: JsonOption = False) -> None:
    """List the sessions in DSH's home, newest first."""
    from dsh_ebb.services.listing import list_sessions

    entries = list_sessions(home)
    if as_json:
        show_json({"sessions": [entry.to_json() for entry in entries]})
    elif not entries:
        show(f"No sessions in {Home.locate(home).path}. If DSH keeps them elsewhere, give --home.")
    else:
        show_table(
            ("session", "modified", "KB", "kind", "workspace", "title"),
            (
                (
                    e.id,
                    local_time(e.modified),
                    -(-e.bytes // 1000),
                    e.kind,
                    e.workspace or "",
                    e.problem or e.title,
                )
                for e in entries
            ),
        )


def show_map(
    session: SessionArgument,
    at: Annotated[int | None, typer.Option(metavar="SEQ", min=0, help="As it was after this event.")] = None,
    home: HomeOption = None,
    profile: ProfileOption = "web",
    as_json: JsonOption = False,
) -> None:
    """Show usage, tiers, blocks and what can be compressed."""
    from dsh_ebb.views.context_map import map_text

    view = _open(session, home, profile, at)
    survey = view.map()
    if as_json:
        show_json({"session": view.id, "events": view.events, "surface": view.surface} | survey.to_json())
        return
    show(f"{view.id}: {view.events:,} events, {len(view.surface):,} messages in context\n")
    usage = survey.usage
    if usage.budget:
        _show_bar("used", usage.used, usage.budget, f" / {usage.budget:,}")
    scale = usage.budget or sum(zone.tokens for zone in survey.zones)
    for zone in survey.zones:
        _show_bar(
            f"L{zone.level}", zone.tokens, zone.quota or scale, f" / {zone.quota:,}" if zone.quota else ""
        )
    show(f"\n{map_text(survey)}")


def preview(
    session: SessionArgument,
    deep: Annotated[bool, typer.Option("--deep", help="Preview a deep shake.")] = False,
    home: HomeOption = None,
    profile: ProfileOption = "web",
    as_json: JsonOption = False,
) -> None:
    """Show what a shake would free, and what it would cost in prefix cache."""
    from dsh_ebb.views.preview import preview_text

    figures = _open(session, home, profile).preview(deep=deep)
    if as_json:
        show_json(figures.to_json())
    else:
        show(preview_text(figures))


def read(
    session: SessionArgument,
    ref: Annotated[str, typer.Argument(metavar="REF", help="From a placeholder, excerpt, block or search.")],
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a removed text, verified. Redirected, it is the exact original in UTF-8."""
    text = _open(session, home).read(ref.strip())
    if as_json:
        show_json({"ref": ref.strip(), "text": text, "totalLength": len(text)})
    elif sys.stdout.isatty():
        show(text.replace("\r\n", "\n"))
    else:
        sys.stdout.buffer.write(encode(text))


def search(
    session: SessionArgument,
    query: Annotated[str, typer.Argument(metavar="QUERY", help="Literal text; case is ignored.")],
    limit: Annotated[int, typer.Option(min=1, max=10**6, help="How many hits to show.")] = 20,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find text among all that has left the context, newest first."""
    found = _open(session, home).search(query, limit=limit)
    if as_json:
        show_json(found.to_json())
    elif not found.hits:
        show("No match in what has left the context. Text that is still in it is not searched.")
    else:
        for hit in found.hits:
            show(f"{hit.ref}  offset {hit.offset}  T{hit.turn}  {hit.kind}\n    {hit.snippet}")
        if found.more:
            warn("There are more hits; raise --limit to see them.")


def verify(session: OptionalSession = None, home: HomeOption = None, as_json: JsonOption = False) -> None:
    """Check every checksum, every ref, and the rules that DSH applies on reopening."""
    from dsh_ebb.infra.dsh.logfile import LogFile
    from dsh_ebb.services.verification import verify_log
    from dsh_ebb.views.errors import explain

    place = Home.locate(home)
    if session is None and not place.path.is_dir():
        raise RefusedError(f"There is no folder {place.path} to verify; give DSH's home with --home.")
    results, unreadable = [], []
    for path in place.logs() if session is None else [place.find(session)]:
        try:
            results.append(verify_log(LogFile(path)))
        except UnreadableLogError as error:
            unreadable.append({"path": str(path), "problem": explain(error)})
            warn(f"dsh-ebb: {explain(error)}")
    sound = not unreadable and all(result.ok for result in results)
    if as_json:
        show_json(
            {"ok": sound, "sessions": [result.to_json() for result in results], "unreadable": unreadable}
        )
    elif not results and not unreadable:
        show(f"No sessions in {place.path}.")
    for result in [] if as_json else results:
        counts = (
            f"events: {result.events:,}, operations: {result.operations:,}, refs read back: {result.refs:,}"
        )
        torn = "; the last write was cut short, which DSH repairs" if result.torn_tail else ""
        show(f"{result.session}: {'ok' if result.ok else 'FAILED'} ({counts}{torn})")
        for finding in result.findings:
            show(f"  event {finding.seq}: {finding.problem}")
    raise typer.Exit(0 if sound else 1)


def _show_bar(label: str, tokens: int, scale: int, suffix: str) -> None:
    full, empty = "█░" if sys.stdout.encoding.lower() == "utf-8" else "#."
    filled = min(_BAR_WIDTH, math.ceil(_BAR_WIDTH * tokens / max(scale, 1)))
    show(f"{label:<5}{full * filled}{empty * (_BAR_WIDTH - filled)} {tokens:>10,}{suffix}")


def _open(session: str, home: Path | None, profile: str | None = None, at: int | None = None) -> "Session":
    """Reading back needs no profile, so it works whatever the state of the settings."""
    from dsh_ebb.api.session import open_session

    return open_session(session, home=home, profile=profile, at=at)


COMMANDS: dict[str, Callable[..., None]] = {
    "sessions": sessions,
    "map": show_map,
    "preview": preview,
    "read": read,
    "search": search,
    "verify": verify,
}
