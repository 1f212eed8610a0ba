"""Folds request settings and reported usage into pressure."""

from dsh_ebb.domain.log.events import RequestHeader, Usage
from dsh_ebb.domain.log.prices import FRAMING, json_length, quarter
from dsh_ebb.domain.pressure import Pressure


def fold_header(pressure: Pressure, event: RequestHeader) -> None:
    route = event.provider, event.model
    tool_tokens = quarter(json_length(event.tools)) + FRAMING if event.tools else 0
    if (route, event.max_tokens, tool_tokens) != (pressure.route, pressure.max_tokens, pressure.tool_tokens):
        pressure.underestimate = 0  # Like the host, trust no usage from under another header.
    pressure.route, pressure.max_tokens, pressure.tool_tokens = route, event.max_tokens, tool_tokens
    pressure.tool_names = frozenset(str(tool.get("name")) for tool in event.tools)


def fold_usage(pressure: Pressure, usage: Usage | None, surface_tokens: int) -> None:
    reported = usage.total if usage else 0
    pressure.underestimate = max(0, reported - pressure.tool_tokens - surface_tokens)
