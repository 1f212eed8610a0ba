"""All terminal output goes through here, so that no control sequence from a conversation gets out."""

import json
import sys

from dsh_ebb.views.terminal.layout import escape


def show(text: str) -> None:
    print(escape(text))


def warn(text: str) -> None:
    print(escape(text), file=sys.stderr)


def show_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def complain(problem: object) -> None:
    warn(f"dsh-ebb: {problem}")
