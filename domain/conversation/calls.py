"""Tool calls: what one was about, how it ended, and what it put in force. None of this quotes its output."""

import json
import re
from collections.abc import Sequence
from typing import Any

from dsh_ebb.domain.base.text import decode, one_line
from dsh_ebb.domain.conversation.nodes import Coverage, Node, Origin, Part, ToolUse, ref_of_call
from dsh_ebb.domain.conversation.paths import relative_to
from dsh_ebb.domain.conversation.subjects import Subject

SHAKE_READ = "shake_read"
CONTEXT_SEARCH = "context_search"
CONTEXT_MAP = "context_map"
COMPRESS = "compress"
RECALL_TOOLS = frozenset({SHAKE_READ, CONTEXT_SEARCH})
OUR_TOOLS = RECALL_TOOLS | {CONTEXT_MAP, COMPRESS}

ASK_USER = "ask_user_question"
EXIT_PLAN_MODE = "exit_plan_mode"
SKILL = "skill"
TODO_WRITE = "todo_write"

_PLAN_DISMISSED = "The user dismissed"

_ENDING_BYTES = 700
# A shell tool reports a failed command as a success that ends with a marker. DSH may add a note below it.
_FAILED_COMMAND = re.compile(
    rb"\[(?:(?:Command finished with |shell )?exit(?:ed:)? code:? (?P<code>-?[1-9]\d{0,9})"
    rb"|(?:shell )?killed by signal: \w+|timed out after \d+ms|Command timed out or OOM)\]"
    rb"(?:\nThe persistent \w+ shell was reset[^\n]*)?(?:\n\n\(Omitted \d+ bytes\.[^\n]*\))?\s*\Z"
)
# Only the names that DSH gives such files match, so a tool's output cannot pass a sentence off as a path.
_FOLDER = r"(?:/[^\s\"\[\]]{0,200}|[A-Za-z]:\\[^\n\"\[\]]{0,200})"
_SPILL_FILE = r"session-[0-9a-f]{12}[/\\][0-9a-f]{12}-[\w.~-]{1,80}\.txt"
_SPILL_NOTE = re.compile(rf" stored at: ({_FOLDER}{_SPILL_FILE})\. [^\n]*\)\Z".encode())
_SHELL_NOTE = re.compile(
    rf"\[output truncated; full output: ({_FOLDER}dsh-subprocess-[\w-]{{1,60}}\.log)\]".encode()
)
_SHELL_KEEPS_BYTES = 16_000
"""A shell tool keeps more than this of an output that it cuts, so shorter ones need not be searched."""


def subject_of(call: Part) -> Subject:
    """Every plan, excerpt and hit asks for it, and the arguments can be a whole file."""
    call.subject = call.subject or Subject.of(call.tool, arguments_of(call))
    return call.subject


def describe_call(call: Part, workspace: str = "") -> str:
    """The tool and its main argument: a path, command, pattern or URL."""
    subject = subject_of(call)
    return subject.describe(relative_to(workspace, subject.path))


def describe_outcomes(assistant: Node) -> list[str]:
    """One phrase for each call of a step."""
    endings = {result.call: describe_ending(result) for result in assistant.results}
    return [describe_call(call) + endings.get(call, "") for call in assistant.calls]


def describe_ending(result: Node) -> str:
    """What the model has to know of a result that it no longer sees. Most often that is nothing."""
    notes = "; ".join(filter(None, ["failed" if failure_of(result) else "", note_on_cut_output(result)]))
    return f" ({notes})" if notes else ""


def failure_of(result: Node) -> str:
    """How a call failed, or nothing if it did not."""
    first = result.original
    marker = _FAILED_COMMAND.search(first.parts[-1].data[-_ENDING_BYTES:]) if first.parts else None
    if marker and marker["code"]:
        return f"failed, exit code {decode(marker['code'])}"
    return "failed" if marker or first.is_error else ""


def note_on_cut_output(result: Node) -> str:
    path = _file_with_full_output(result)
    return f"DSH cut the output and saved all of it in {path}" if path else ""


def arguments_of(call: Part) -> dict[str, Any]:
    try:
        arguments = json.loads(call.text)
    except ValueError, RecursionError:
        return {}  # The model wrote them, so they need not be JSON.
    return arguments if isinstance(arguments, dict) else {}


def uses_of(result: Node) -> tuple[ToolUse, ...]:
    """The call that a result answers, after those that it made as a program."""
    call, first = result.call, result.original
    if call is None:
        return ()
    arguments = arguments_of(call) if call.tool == SKILL else {}
    output = first.words if call.tool == EXIT_PLAN_MODE else ""
    return (*(call.nested or ()), tool_use(call.tool, arguments, output, failed=first.is_error))


def tool_use(tool: str, arguments: dict[str, Any], output: str, *, failed: bool) -> ToolUse:
    held = ""
    if tool == SKILL:
        held = _skill(str(arguments.get("name", "")))
    elif tool == EXIT_PLAN_MODE and not output.startswith(_PLAN_DISMISSED):
        held = "plan"
    elif tool == TODO_WRITE:
        held = "to-do list"
    return ToolUse(tool, "" if failed else held)


def coverage_of(span: Sequence[Node]) -> Coverage:
    covers = [node.coverage for node in span if node.coverage]
    originals = [node.original for node in span if not node.coverage]
    turns = [node.turn for node in span] + [cover.first_turn for cover in covers]
    seqs = [node.seq for node in originals] + [seq for c in covers for seq in (c.first_seq, c.last_seq)]
    images = sum(len(node.images) for node in originals if node.attachments)
    return Coverage(
        first_turn=min(turns),
        last_turn=max(turns),
        first_seq=min(seqs),
        last_seq=max(seqs),
        messages=len(originals) + sum(cover.messages for cover in covers),
        images=images + sum(cover.images for cover in covers),
        held={name: ref for node in span for name, ref in _held_by(node).items()},
    )


def _held_by(node: Node) -> dict[str, str]:
    if node.coverage:
        return node.coverage.held
    if node.origin is Origin.SKILL:
        return {_skill(node.name): part.ref for part in node.parts[:1]}
    return {use.held: ref_of_call(node) for use in uses_of(node) if use.held}


def _skill(name: str) -> str:
    return f"skill {one_line(name, 40)}".rstrip()


def _file_with_full_output(result: Node) -> str | None:
    """Where DSH saved an output that it cut before logging it. The log cannot give the cut part back."""
    for part in result.original.parts[-1:]:
        note = _SPILL_NOTE.search(part.data[-_ENDING_BYTES:])
        if note := note or (len(part.data) > _SHELL_KEEPS_BYTES and _SHELL_NOTE.search(part.data)) or None:
            return decode(note[1])
    return None
