"""Format 3 to 4. A tool result gets a role of its own, and a plugin's message gets a kind of its own."""

from collections.abc import Iterator

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.infra.dsh.older.numbering import Numbering
from dsh_ebb.infra.dsh.older.to_v3 import PROMPT_PLUGIN
from dsh_ebb.infra.dsh.older.turns import with_turns_ended
from dsh_ebb.infra.dsh.rows import CHECKPOINT, MESSAGE_TYPES

_BLOCK_TYPES = ("text", "reasoning", "image", "file", "tool-call", "tool-result")
_KEEP_THEIR_NAMES = """
    agent-instructions agent-message coordinator cordis-host-runner dsh-session-title-llm goal
    hooks-claude-code hooks-codex model-selection plan-mode repeat-tool-reminder schedule session-reference
    skill-catalog skill-invocation subagent-report subagent-settled team-message time-context tmux-context
    tool-cordis tool-goal tool-jobs user-approval webhook
"""
_KIND_BY_PLUGIN = {
    **{name: name for name in _KEEP_THEIR_NAMES.split()},
    PROMPT_PLUGIN: "runtime-context",
    "compact": CHECKPOINT,
    "dsh-compaction-basic": "compact-basic",
    "tools-code-mode": "ptc-mode",
    "tools-ptc": "ptc-mode",
}
"""DSH's own plugins. Any other's kind is its name behind `plugin:`."""


def to_v4(rows: Iterator[Json]) -> Iterator[Json]:
    return map(_with_new_messages, map(Numbering().keep, with_turns_ended(rows)))


def _with_new_messages(row: Json) -> Json:
    match row:
        case {"type": "user/message", "data": message}:
            return row | {"data": _message(message)}
        case {"type": kind, "data": {"message": message} as data} if kind in MESSAGE_TYPES:
            return row | {"data": {**data, "message": _message(_unwrapped(message))}}
        case {"type": "agent/inbox/spliced", "data": {"inserted": list(waiting)} as data}:
            return row | {"data": {**data, "inserted": list(map(_message, waiting))}}
    return row


def _unwrapped(message: Json) -> Json:
    """A result used to be a user's message with one block, which held the real content."""
    match message:
        case {"role": "user", "content": [{"type": "tool-result"} as result]}:
            fields = {key: result[key] for key in ("toolCallId", "content", "isError") if key in result}
            return message | fields | {"role": "tool"}
    return message


def _message(message: Json) -> Json:
    match message:
        case {"content": list(blocks), "source": source}:
            return message | {"content": list(map(_block, blocks)), "source": _source(source, message)}
    return message


def _source(source: Json, message: Json) -> Json:
    match source:
        case {"kind": "plugin", "plugin": str(plugin), **rest}:
            if (plugin, message.get("role")) == (PROMPT_PLUGIN, "system"):
                return {"kind": "system-prompt", **rest}
            return {"kind": _KIND_BY_PLUGIN.get(plugin, f"plugin:{plugin}"), **rest}
    return source


def _block(block: Json) -> Json:
    match block:
        case {"type": str(kind)} if kind not in _BLOCK_TYPES:
            return block | {"type": f"plugin:{kind}"}
    return block
