"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from dsh_ebb.api.failures import explain
from dsh_ebb.infra.terminal import is_chinese_locale
from dsh_ebb.views.language import Language, UnknownLanguageError

SESSION_HELP = "A session id or a unique prefix of one, a session folder, a log file, ZIP or ZIP/ID."

SessionArgument = Annotated[str, typer.Argument(metavar="SESSION", help=SESSION_HELP)]
OptionalSession = Annotated[
    str | None, typer.Argument(metavar="[SESSION]", help=SESSION_HELP, show_default="every session")
]
HomeOption = Annotated[
    Path | None,
    typer.Option(
        "--home", help="DSH's home folder, or a zip that DSH exported.", show_default="$DSH_HOME or ~/.dsh"
    ),
]
ProfileOption = Annotated[str, typer.Option("--profile", help="The DSH profile, such as web or sdk.")]
AtOption = Annotated[
    int | None, typer.Option("--at", metavar="SEQ", min=0, help="As it was after this event.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def _language_named(name: str) -> Language:
    try:
        return Language.named(name)
    except UnknownLanguageError as error:
        raise typer.BadParameter(explain(error)) from None


SYSTEM_LANGUAGE = Language.ZH if is_chinese_locale() else Language.EN
LanguageOption = Annotated[
    Language,
    typer.Option(
        "--language",
        parser=_language_named,
        metavar="en|zh",
        help="Of headings.",
        show_default="the system's",
    ),
]
