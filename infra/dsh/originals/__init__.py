"""Upcasters for what dsh-shake and dsh-ebbing-context left in logs. We never write any of it."""

from dsh_ebb.domain.conversation.nodes import Origin

ORIGINS = {
    "dsh-shake-control": Origin.BOOKKEEPING,
    "dsh-shake-excerpt": Origin.EXCERPT,
    "ebbing-context-fold": Origin.CALL_NOTE,
}
"""By the source kind of their messages."""
