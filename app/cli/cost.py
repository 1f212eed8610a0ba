"""The `cost` command."""

from typing import Annotated

import typer

from dsh_ebb.cli.options import (
    SYSTEM_LANGUAGE,
    HomeOption,
    JsonOption,
    LanguageOption,
    OptionalSession,
    ProfileOption,
)
from dsh_ebb.cli.output import complain, show, show_json
lazy from dsh_ebb.api.cost import estimate_cost
lazy from dsh_ebb.views.terminal.cost import cost_text


def cost(
    session: OptionalSession = None,
    ratio: Annotated[
        float | None,
        typer.Option(
            help="The price of a cache miss, in hits.", show_default="the profile's cachePriceRatio"
        ),
    ] = None,
    window: Annotated[
        int | None, typer.Option(help="The model's window, in tokens.", show_default="as logged")
    ] = None,
    home: HomeOption = None,
    profile: ProfileOption = "web",
    as_json: JsonOption = False,
    language: LanguageOption = SYSTEM_LANGUAGE,
) -> None:
    """Show the logged usage, and what the input would have cost with each `auto` mode."""
    found = estimate_cost(session, home=home, profile=profile, ratio=ratio, window=window)
    for log in found.unreadable:
        complain(log["problem"])
    if as_json:
        show_json(found.to_json())
    else:
        show(cost_text(found, language))
