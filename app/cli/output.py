"""All terminal output goes through here, so that no control sequence from a conversation gets out."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

lazy from rich import console, progress

from dsh_ebb.views.terminal.layout import escape


def show(text: str) -> None:
    print(escape(text))


def warn(text: str) -> None:
    print(escape(text), file=sys.stderr)


def show_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def complain(problem: object) -> None:
    warn(f"dsh-ebb: {problem}")


def progress_bar(label: str) -> Callable[[Sequence[Path]], Iterable[Path]]:
    """It shows only in a terminal."""

    def track(logs: Sequence[Path]) -> Iterable[Path]:
        return progress.track(logs, label, console=console.Console(stderr=True), transient=True)

    return track if sys.stderr.isatty() else iter
