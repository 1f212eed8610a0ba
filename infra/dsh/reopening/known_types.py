"""The event types that DSH knows. Any other must be marked ignorable."""

from dsh_ebb.infra.dsh.from_rows import READ_TYPES

_ADDED_AFTER_0_2_1 = ("agent/retry", "subagent-name/bound", "team/mode")

_NAMES_BY_FAMILY = {
    "agent-preset": "selected",
    "approval": "asked decided policy",
    "assistant": "attempt",
    "command": "done run",
    "deliverables": "presented",
    "feedback": "message-delete message-put record",
    "goal": "change",
    "hook": "invoked result",
    "job": "registered settled",
    "llm": "retry retry-started",
    "model": "selection",
    "permission": "preset",
    "plan": "mode",
    "sandbox": "mode",
    "schedule": "change",
    "session": "title title-llm-request",
    "session-log-deepseek": "delivery-accepted",
    "subagent": "catalog descriptor model-selection-policy",
    "team": "member message/delivered message/queued task",
    "todo": "write",
    "tool": "call ptc-dispatch-start",
    "tool-workflow": "agent-end agent-start run-end run-start",
    "web": "deepseek-search-llm-request",
    "working-directory": "change",
    "workspace": "changes",
}

_UNREAD = [f"{family}/{name}" for family, names in _NAMES_BY_FAMILY.items() for name in names.split()]

HOST_TYPES = frozenset((*READ_TYPES, *_UNREAD, *_ADDED_AFTER_0_2_1))
