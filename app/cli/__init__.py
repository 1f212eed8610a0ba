"""The `dsh-ebb` command. Exit 0 is success, 1 a finding or refusal, 2 bad usage.

Each command imports its use case lazily, so that it pays only for what it needs.
"""

import atexit
import gc
import sys
import warnings
from typing import Annotated

import typer

from dsh_ebb.api.failures import explain
from dsh_ebb.cli import audit, contents, cost, reading, search, setup
from dsh_ebb.cli.output import complain, show
from dsh_ebb.domain.base.errors import EbbError, EbbWarning
from dsh_ebb.infra.terminal import prepare_stdout
lazy from dsh_ebb.demo.story import run_demo
lazy from dsh_ebb.engine.__main__ import main as serve
lazy from dsh_ebb.infra.distribution import version

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        show(f"dsh-ebb {version()}")
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """A lossless context engine for the DeepSeek Harness (DSH) coding agent."""


def demo() -> None:
    """Show dsh-ebb at work in DSH, with a scripted model. It needs no API key."""
    run_demo(show)


def engine() -> None:
    """The shim starts this when no interpreter is recorded beside it."""
    serve()


for command in (demo, setup.install, setup.uninstall, setup.doctor):
    app.command(rich_help_panel="Set up")(command)
for name, reader in (
    reading.COMMANDS | contents.COMMANDS | audit.COMMANDS | search.COMMANDS | {"cost": cost.cost}
).items():
    app.command(name, rich_help_panel="Read a log (DSH may be running)")(reader)
app.command(hidden=True)(engine)


def _run() -> None:
    prepare_stdout()
    try:
        app()
    finally:
        sys.stdout.flush()  # Here a failure can still be reported in one line.


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    complain(message)


def main() -> None:
    warnings.simplefilter("default", EbbWarning)
    warnings.showwarning = _show_warning
    gc.set_threshold(200_000)  # A replay allocates a great deal and leaves nothing to collect.
    atexit.register(gc.freeze)  # Nor is it worth collecting on the way out.
    try:
        _run()
    except EbbError as error:
        # A reader such as `head` may stop early, which is nothing to report.
        if not isinstance(error.__cause__, BrokenPipeError):
            complain(explain(error))
        sys.exit(1)
