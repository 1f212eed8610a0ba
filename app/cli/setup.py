"""`install`, `uninstall` and `doctor`. Each imports its use case late, so that the CLI starts fast."""

import json
from pathlib import Path
from typing import Annotated

import typer

HomeOption = Annotated[
    Path | None, typer.Option("--home", help="DSH's home folder.", show_default="$DSH_HOME or ~/.dsh")
]
ProfileOption = Annotated[str, typer.Option("--profile", help="The DSH profile, such as web or sdk.")]

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}
_DETAIL_COLUMN = 20


def install(
    home: HomeOption = None,
    profile: ProfileOption = "web",
    replace: Annotated[
        bool,
        typer.Option("--replace", help="Disable dsh-shake and dsh-ebbing-context, and keep their settings."),
    ] = False,
) -> None:
    """Add the plugin to a DSH profile, or update it there."""
    from dsh_ebb.infra.home import Home
    from dsh_ebb.install import install

    typer.echo("\n".join(install(Home.locate(home), profile, replace=replace)))


def uninstall(home: HomeOption = None, profile: ProfileOption = "web") -> None:
    """Remove the plugin and its settings from a DSH profile. Sessions stay as they are."""
    from dsh_ebb.infra.home import Home
    from dsh_ebb.install import uninstall

    typer.echo("\n".join(uninstall(Home.locate(home), profile)))


def doctor(
    home: HomeOption = None,
    profile: ProfileOption = "web",
    dsh: Annotated[str | None, typer.Option(help="DSH's executable.", show_default="dsh on PATH")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Check the host, the profile, the engine and the settings, and say how to fix what is wrong."""
    from dsh_ebb.doctor import Status, diagnose
    from dsh_ebb.infra.home import Home

    checks = diagnose(Home.locate(home), profile, dsh)
    healthy = all(check.status is not Status.FAILED for check in checks)
    if as_json:
        typer.echo(json.dumps({"ok": healthy, "checks": [check.to_json() for check in checks]}, indent=2))
    else:
        for check in checks:
            lines = [*check.detail.splitlines(), *filter(None, [check.remedy])]
            status = typer.style(f"{check.status:<9}", fg=_COLOURS[check.status])
            typer.echo(f"{status}{check.name:<11}" + f"\n{'':<{_DETAIL_COLUMN}}".join(lines))
    raise typer.Exit(0 if healthy else 1)
