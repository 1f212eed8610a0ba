"""The source kinds that tell us who wrote a user-role message. Its text is never evidence."""

PROMPTS = frozenset({"user", "user-question-reply", "schedule", "im"})
"""The user speaking. The host injects many other kinds."""
AGENT_MESSAGE = "agent-message"
"""To a subagent this is its task, and so a prompt. To any other agent it is a report."""
REPORTS = frozenset({AGENT_MESSAGE, "subagent-settled"})
INSTRUCTIONS = "agent-instructions"
STANDING = frozenset({INSTRUCTIONS, "skill-catalog", "runtime-context"})
"""DSH sends the newest message of each of these kinds again once it has left the context."""
CHECKPOINT = "compact-checkpoint"
SKILL_INVOCATION = "skill-invocation"
PLUGIN_STATUS = "cordis-host-runner"
"""The web app shows this kind as plugin status, not as the user's words."""

EXCERPT = "dsh-ebb-excerpt"
CALL_NOTE = "dsh-ebb-note"

DSH_SHAKE_CONTROL = "dsh-shake-control"
DSH_SHAKE_EXCERPT = "dsh-shake-excerpt"
EBBING_CONTEXT_NOTE = "ebbing-context-fold"

EXCERPTS = frozenset({EXCERPT, DSH_SHAKE_EXCERPT})
CALL_NOTES = frozenset({CALL_NOTE, EBBING_CONTEXT_NOTE})
STAND_INS = EXCERPTS | CALL_NOTES
"""Replacements made by rule. They say nothing that their originals do not."""
