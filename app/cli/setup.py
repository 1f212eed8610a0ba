"""`install`, `uninstall` and `doctor`."""

from typing import Annotated

import typer

from dsh_ebb.cli.options import HomeOption, JsonOption, ProfileOption
from dsh_ebb.cli.output import show, show_json
from dsh_ebb.infra.dsh.home import Home
lazy from dsh_ebb.setup import install as installer
lazy from dsh_ebb.setup.doctor import Status, diagnose
lazy from dsh_ebb.views.terminal.setup import advice, installed_lines, uninstalled_lines


def install(
    home: HomeOption = None,
    profile: ProfileOption = "web",
    replace: Annotated[
        bool,
        typer.Option("--replace", help="Disable dsh-shake and dsh-ebbing-context, and keep their settings."),
    ] = False,
    auto: Annotated[
        str | None,
        typer.Option(metavar="MODE", help="When to free space unasked: false, rescue, true or lean."),
    ] = None,
) -> None:
    """Add the plugin to a DSH profile, or update it there."""
    show(
        "\n".join(installed_lines(installer.install(Home.locate(home), profile, replace=replace, auto=auto)))
    )


def uninstall(home: HomeOption = None, profile: ProfileOption = "web") -> None:
    """Remove the plugin and its settings from a DSH profile. Sessions stay as they are."""
    show("\n".join(uninstalled_lines(installer.uninstall(Home.locate(home), profile))))


def doctor(
    home: HomeOption = None,
    profile: ProfileOption = "web",
    dsh: Annotated[str | None, typer.Option(help="DSH's executable.", show_default="dsh on PATH")] = None,
    as_json: JsonOption = False,
) -> None:
    """Check DSH, the profile, the engine and the settings, and say how to fix what is wrong."""
    found = diagnose(Home.locate(home), profile, dsh)
    checks = [advice(name, check, profile) for name, check in found.items()]
    healthy = all(check.status is not Status.FAILED for check in checks)
    if as_json:
        show_json({"ok": healthy, "checks": [check.to_json() for check in checks]})
    else:
        show("\n".join(map(str, checks)))
    raise typer.Exit(0 if healthy else 1)
