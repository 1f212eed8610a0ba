"""What the commands that read stored sessions print."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from dsh_ebb.views.terminal.layout import local_time, table

if TYPE_CHECKING:
    from dsh_ebb.domain.pressure.context_map import ContextMap
    from dsh_ebb.services.listing import SessionEntry
    from dsh_ebb.services.verification import Verification

MORE_HITS = "There are more hits; raise --limit to see them."
_BAR_WIDTH = 30


def no_sessions(home: Path) -> str:
    return f"No sessions in {home}. If DSH keeps them elsewhere, give --home."


def sessions_text(entries: Sequence["SessionEntry"]) -> str:
    rows = (
        (
            e.id,
            local_time(e.modified),
            math.ceil(e.bytes / 1000),
            e.kind,
            e.workspace or "",
            e.problem or e.title,
        )
        for e in entries
    )
    return table(("session", "modified", "KB", "kind", "workspace", "title"), rows)


def map_heading(session: str, events: int, messages: int) -> str:
    return f"{session}: {events:,} events, {messages:,} messages in context"


def map_bars(survey: "ContextMap", encoding: str) -> str:
    full, empty = "█░" if encoding.lower() == "utf-8" else "#."
    usage = survey.usage
    scale = usage.budget or sum(zone.tokens for zone in survey.zones)

    def bar(label: str, tokens: int, limit: int | None) -> str:
        filled = min(_BAR_WIDTH, math.ceil(_BAR_WIDTH * tokens / max(limit or scale, 1)))
        out_of = f" / {limit:,}" if limit else ""
        return f"{label:<5}{full * filled}{empty * (_BAR_WIDTH - filled)} {tokens:>10,}{out_of}"

    used = [bar("used", usage.used, usage.budget)] if usage.budget else []
    return "\n".join(used + [bar(f"L{zone.level}", zone.tokens, zone.quota) for zone in survey.zones])


def verification_text(result: "Verification") -> str:
    counts = f"events: {result.events:,}, operations: {result.operations:,}, refs read back: {result.refs:,}"
    torn = "; the last write was cut short, which DSH repairs" if result.torn_tail else ""
    findings = "".join(f"\n  event {finding.seq}: {finding.problem}" for finding in result.findings)
    return f"{result.session}: {'ok' if result.ok else 'FAILED'} ({counts}{torn}){findings}"
