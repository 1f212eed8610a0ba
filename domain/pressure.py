"""How full the window is, and where the line lies."""

from dataclasses import dataclass

from dsh_ebb.domain.facts import HostFacts
from dsh_ebb.domain.model import Frozen
from dsh_ebb.domain.settings import Settings

_AHEAD_OF_HOST = 0.9
"""The line's highest place under the host's own threshold; one step must not leap over both."""


class Gauge(Frozen):
    """With no window known there is no budget and no line."""

    used: int
    window: int | None = None
    budget: int | None = None
    line: int | None = None

    @property
    def at_line(self) -> bool:
        return self.line is not None and self.used >= self.line


@dataclass(slots=True)
class Pressure:
    """Follows the host's meter: the last reported usage, plus the estimated change since."""

    window: int | None = None
    max_tokens: int | None = None
    route: tuple[str, str] = ("", "")
    tool_tokens: int = 0
    tool_names: frozenset[str] = frozenset()
    underestimate: int = 0
    """By how much the last reported usage exceeded the host's estimate."""

    def used(self, surface_tokens: int) -> int:
        return self.tool_tokens + surface_tokens + self.underestimate

    def gauge(self, surface_tokens: int, settings: Settings, facts: HostFacts) -> Gauge:
        used = self.used(surface_tokens)
        if not self.window or self.window < 10:
            return Gauge(used=used)
        reserve = settings.reserved_tokens if self.max_tokens is None else self.max_tokens
        budget = max(self.window // 10, self.window - reserve)
        line = budget * settings.trigger_pct
        if facts.compaction and (limit := facts.compaction.threshold(*self.route, self.window, reserve)):
            line = min(line, limit * _AHEAD_OF_HOST)
        return Gauge(used=used, window=self.window, budget=budget, line=round(line))
