"""What a tool call was about and how it ended, in few words and with none of its content."""

import json
import re
from collections.abc import Sequence

from dsh_ebb.domain.log.events import NestedToolSettled, TextBlock
from dsh_ebb.domain.log.nodes import Coverage, Node, Part, ToolUse
from dsh_ebb.domain.model import Json
from dsh_ebb.domain.outcomes import file_with_full_output, has_failed
from dsh_ebb.domain.text import one_line
from dsh_ebb.domain.tools import EXIT_PLAN_MODE, SKILL, TODO_WRITE

MAX_ARGUMENT = 80
_PATH_KEYS = ("file_path", "path", "filePath", "filename")
_LEADING_KEYS = ("command", "cmd", "pattern", "url", "query", "queries", "ref")
_COMMENT_LINES = re.compile(r"(?:\s*+#[^\n]*+\n(?=\s*+\S))*+")
_CHANGE_OF_FOLDER = re.compile(
    r"""\s*cd\s+(?:"[^"\n]*"|'[^'\n]*'|[^\s;&]+)(?:\s*+(?:&&|;)|[^\S\n]*+\n)\s*+(?=\S)"""
)
_PLAN_DISMISSED = "The user dismissed"


def describe_call(call: Part) -> str:
    """The tool and its main argument: a path, command, pattern or URL."""
    return f"{one_line(call.tool, MAX_ARGUMENT)} {_main_argument(arguments_of(call))}".rstrip()


def describe_outcomes(assistant: Node) -> list[str]:
    """One phrase for each call of a step."""
    endings = {result.call: describe_ending(result) for result in assistant.results}
    return [describe_call(call) + endings.get(call, "") for call in assistant.calls]


def describe_ending(result: Node) -> str:
    """What the model has to know of a result that it no longer sees. Most often that is nothing."""
    notes = ["failed"] if has_failed(result) else []
    if path := file_with_full_output(result):
        notes.append(f"DSH cut the output and saved all of it in {path}")
    return f" ({'; '.join(notes)})" if notes else ""


def uses_of(result: Node) -> tuple[ToolUse, ...]:
    """The call that a result answers, after those that it made as a program."""
    call, first = result.call, result.original
    if call is None:
        return ()
    arguments = arguments_of(call) if call.tool == SKILL else {}
    output = first.words if call.tool == EXIT_PLAN_MODE else ""
    return (*call.nested, ToolUse(call.tool, "" if first.is_error else _held(call.tool, arguments, output)))


def nested_use(event: NestedToolSettled) -> ToolUse:
    arguments = event.arguments if isinstance(event.arguments, dict) else {}
    output = next((block.text for block in event.content if isinstance(block, TextBlock)), "")
    return ToolUse(event.name, "" if event.is_error else _held(event.name, arguments, output))


def coverage_of(span: Sequence[Node]) -> Coverage:
    covers = [node.coverage for node in span if node.coverage]
    originals = [node.original for node in span if not node.coverage]
    turns = [node.turn for node in span] + [cover.first_turn for cover in covers]
    seqs = [node.seq for node in originals] + [seq for c in covers for seq in (c.first_seq, c.last_seq)]
    held = [name for cover in covers for name in cover.held]
    held += [name for node in originals for name in _held_by(node)]
    return Coverage(
        first_turn=min(turns),
        last_turn=max(turns),
        first_seq=min(seqs),
        last_seq=max(seqs),
        messages=len(originals) + sum(cover.messages for cover in covers),
        images=sum(len(node.images) for node in originals if node.attachments)
        + sum(c.images for c in covers),
        held=tuple(dict.fromkeys(held)),
    )


def _held_by(node: Node) -> list[str]:
    if node.skill:
        return [f"skill {one_line(node.skill, 40)}"]
    return [use.held for use in uses_of(node) if use.held]


def _held(tool: str, arguments: Json, output: str) -> str:
    if tool == SKILL:
        return f"skill {one_line(str(arguments.get('name', '')), 40)}".rstrip()
    if tool == EXIT_PLAN_MODE:
        return "" if output.startswith(_PLAN_DISMISSED) else "plan"
    return "to-do list" if tool == TODO_WRITE else ""


def arguments_of(call: Part) -> Json:
    try:
        arguments = json.loads(call.text)
    except (ValueError, RecursionError):
        return {}  # The model wrote them, so they need not be JSON.
    return arguments if isinstance(arguments, dict) else {}


def _main_argument(arguments: Json) -> str:
    action, path = _first_line(arguments, _LEADING_KEYS), _first_line(arguments, _PATH_KEYS)
    action = one_line(action, MAX_ARGUMENT)
    room = MAX_ARGUMENT - len(action) - bool(action)
    if len(path) > room:
        # The end of a path says the most.
        path = "…" + path[1 - room :] if room > 20 else ""
    return one_line(f"{action} {path}", MAX_ARGUMENT) if path else action


def _first_line(arguments: Json, keys: tuple[str, ...]) -> str:
    for key in keys:
        match arguments.get(key):
            case str(value) | [str(value), *_]:
                for preamble in (_COMMENT_LINES, _CHANGE_OF_FOLDER):
                    value = value[skipped.end() :] if (skipped := preamble.match(value)) else value
                # Later lines may be a here-document, which is file content.
                return value.lstrip().partition("\n")[0]
    return ""
