"""How full the window is. This follows DSH's meter: the last reported usage, plus the change since."""

from collections import Counter
from dataclasses import dataclass, field

from pydantic import Field

from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.conversation.composition import Content
from dsh_ebb.domain.pressure.host import HostFacts
from dsh_ebb.domain.settings import Settings

_AHEAD_OF_HOST = 0.9
"""The line stays this far under the point where DSH summarises, so that one step cannot cross both."""


class Gauge(Frozen):
    """While nothing is known of the window, there is no budget and no line."""

    used: int
    window: int | None = None
    budget: int | None = None
    """The capacity, or `maxContextTokens` if that is lower."""
    line: int | None = None
    """The usage at which the context counts as nearly full."""
    capacity: int | None = Field(default=None, exclude=True)
    """What a request can hold: the window less the room for the answer, or what an overflow has taught."""
    host_threshold: int | None = Field(default=None, exclude=True)
    """The usage at which DSH would prune or summarise by itself."""

    @property
    def at_line(self) -> bool:
        return self.line is not None and self.used >= self.line


@dataclass(slots=True)
class Meter:
    window: int | None = None
    max_tokens: int | None = None
    route: tuple[str, str] = ("", "")
    """The provider and the model."""
    selected: tuple[str, str] | None = None
    """The route that the user has chosen for the next request."""
    selected_for_this_step: tuple[str, str] | None = None
    """The same as the step began. A choice that is made while the model answers waits for the next step."""
    learned_budgets: dict[tuple[str, str], int] = field(default_factory=dict)
    """By route, where an overflow showed that the model takes less than DSH believes."""
    tool_tokens: int = 0
    tool_names: frozenset[str] = frozenset()
    unestimated: int = 0
    """By how much the last reported usage exceeded DSH's estimate."""

    @property
    def is_switching(self) -> bool:
        return self.selected not in (None, self.route)

    @property
    def beside_messages(self) -> Counter[Content]:
        return Counter({Content.TOOLS: self.tool_tokens, Content.UNESTIMATED: self.unestimated})

    def used(self, message_tokens: int) -> int:
        return self.tool_tokens + message_tokens + self.unestimated

    def gauge(self, message_tokens: int, settings: Settings, facts: HostFacts) -> Gauge:
        used = self.used(message_tokens)
        window = self.window if self.window and self.window >= 10 else None
        reserve = settings.reserved_tokens if self.max_tokens is None else self.max_tokens
        believed = window and max(window // 10, window - reserve)
        capacity = min(filter(None, [believed, self.learned_budgets.get(self.route)]), default=None)
        budget = min(filter(None, [capacity, settings.max_context_tokens]), default=None)
        if not budget:
            return Gauge(used=used)
        line, threshold = budget * settings.trigger_pct, None
        if window and facts.compaction:
            threshold = facts.compaction.threshold(*self.route, window, self.max_tokens or 0)
        if threshold:
            line = min(line, threshold * _AHEAD_OF_HOST)
        return Gauge(
            used=used,
            window=window,
            budget=budget,
            line=round(line),
            capacity=capacity,
            host_threshold=threshold,
        )
