"""The source kinds that tell us who wrote a user-role message. Its text is never evidence."""

PROMPTS = frozenset({"user", "user-question-reply", "schedule"})
"""The user speaking. The host injects many other kinds."""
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
