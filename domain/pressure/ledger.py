"""What a session's input has cost, and what it would have cost without lean shakes.

These are sums over the log's requests. They hold no price, so they stay true when the settings change.
"""

from dataclasses import dataclass, field

from dsh_ebb.domain.conversation.nodes import Node

KEPT_TOKENS = 12_000
"""A lean shake leaves at least this many of the newest tokens."""


@dataclass(slots=True)
class Bill:
    """Input tokens, by whether the provider had them in its cache."""

    hit: int = 0
    missed: int = 0

    def add(self, tokens: int, missed: int) -> None:
        missed = max(0, min(missed, tokens))
        self.hit += tokens - missed
        self.missed += missed

    def cost(self, ratio: float) -> float:
        """In the price of one cached token."""
        return self.hit + ratio * self.missed


@dataclass(slots=True)
class Ledger:
    rent: Bill = field(default_factory=Bill)
    """What was paid since the last shake or summary for tokens that a shake could have removed."""
    actual: Bill = field(default_factory=Bill)
    without_lean: Bill = field(default_factory=Bill)

    saved: int = 0
    """How much smaller lean shakes have made the context."""
    saved_by: dict[Node, int] = field(default_factory=dict)
    is_shaking: bool = False
    """A lean shake is under way."""

    reported_input: int = 0
    """Of the last request."""
    appended: int = 0
    """The tokens since the last request, which no cache holds yet."""
    first_changed: Node | None = None
    """The cache is lost from this message on, by something other than a lean shake."""
    first_shaken: Node | None = None
    """The same, by a lean shake."""
    is_cache_lost: bool = False
    """The request went to another model."""


def removable(work_tokens: int) -> int:
    """About what a lean shake could take. A plan would be exact, but is too slow for each request."""
    return max(0, work_tokens - KEPT_TOKENS)
