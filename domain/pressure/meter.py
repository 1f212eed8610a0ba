"""How full the window is. This follows DSH's meter: the last reported usage, plus the change since."""

from collections import Counter
from dataclasses import dataclass

from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.conversation.composition import Content
from dsh_ebb.domain.pressure.host import HostFacts
from dsh_ebb.domain.settings import Settings

_AHEAD_OF_HOST = 0.9
"""The line stays this far under the point where DSH summarises, so that one step cannot cross both."""


class Gauge(Frozen):
    """While the window is unknown, there is no budget and no line."""

    used: int
    window: int | None = None
    budget: int | None = None
    """The window, less the room that is kept for the model's answer."""
    line: int | None = None
    """The usage at which the context counts as nearly full."""

    @property
    def at_line(self) -> bool:
        return self.line is not None and self.used >= self.line


@dataclass(slots=True)
class Meter:
    window: int | None = None
    max_tokens: int | None = None
    route: tuple[str, str] = ("", "")
    """The provider and the model."""
    tool_tokens: int = 0
    tool_names: frozenset[str] = frozenset()
    unestimated: int = 0
    """By how much the last reported usage exceeded DSH's estimate."""

    @property
    def beside_messages(self) -> Counter[Content]:
        return Counter({Content.TOOLS: self.tool_tokens, Content.UNESTIMATED: self.unestimated})

    def used(self, message_tokens: int) -> int:
        return self.tool_tokens + message_tokens + self.unestimated

    def gauge(self, message_tokens: int, settings: Settings, facts: HostFacts) -> Gauge:
        used = self.used(message_tokens)
        if not self.window or self.window < 10:
            return Gauge(used=used)
        reserve = settings.reserved_tokens if self.max_tokens is None else self.max_tokens
        budget = max(self.window // 10, self.window - reserve)
        line = budget * settings.trigger_pct
        if facts.compaction and (limit := facts.compaction.threshold(*self.route, self.window, reserve)):
            line = min(line, limit * _AHEAD_OF_HOST)
        return Gauge(used=used, window=self.window, budget=budget, line=round(line))
