"""The first line of a session log."""

from dsh_ebb.domain.model import Frozen

LOG_FORMAT = 4
"""The host's log format that we can write to."""


class Header(Frozen):
    version: int
    id: str
    created_at: int = 0
    cwd: str | None = None
    parent_session: str | None = None
    is_seeded: bool = False
    origin: str | None = None
    delegation_depth: int = 0

    @property
    def is_subagent(self) -> bool:
        return self.origin == "subagent"
