"""What the commands that read stored sessions print."""

import math
from collections.abc import Sequence
from pathlib import Path

from dsh_ebb.views.language import Language
from dsh_ebb.views.terminal.layout import headings_in, local_time, table
lazy from dsh_ebb.domain.pressure.context_map import ContextMap
lazy from dsh_ebb.services.listing import SessionEntry
lazy from dsh_ebb.services.verification import Verification

MORE_HITS = "There are more hits; raise --limit to see them."
WHERE_TO_SEARCH = "Give SESSION before QUERY, or else --all or --workspace FOLDER."
REF_NEEDS_A_SESSION = "--ref searches one session. Give SESSION, and neither --all nor --workspace."
INDEXING = "Indexing sessions"
_BAR_WIDTH = 30


def no_sessions(home: Path, language: Language) -> str:
    return language.pick(
        f"No sessions in {home}. If DSH keeps them elsewhere, give --home.",
        f"{home} 中没有会话。如果 DSH 把会话存在别处，请使用 --home。",
    )


def sessions_text(entries: Sequence[SessionEntry], language: Language) -> str:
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
    return table(headings_in(language, "session", "modified", "KB", "kind", "workspace", "title"), rows)


def map_heading(session: str, events: int, messages: int, language: Language) -> str:
    return language.pick(
        f"{session}: {events:,} events, {messages:,} messages in context",
        f"{session}：{events:,} 个事件，上下文中有 {messages:,} 条消息",
    )


def map_bars(survey: ContextMap, encoding: str) -> str:
    full, empty = "█░" if encoding.lower() == "utf-8" else "#."
    usage = survey.usage
    scale = usage.budget or sum(zone.tokens for zone in survey.zones)

    def bar(label: str, tokens: int, limit: int | None) -> str:
        filled = min(_BAR_WIDTH, math.ceil(_BAR_WIDTH * tokens / max(limit or scale, 1)))
        out_of = f" / {limit:,}" if limit else ""
        return f"{label:<5}{full * filled}{empty * (_BAR_WIDTH - filled)} {tokens:>10,}{out_of}"

    used = [bar("used", usage.used, usage.budget)] if usage.budget else []
    return "\n".join(used + [bar(f"L{zone.level}", zone.tokens, zone.quota) for zone in survey.zones])


def verification_text(result: Verification, language: Language) -> str:
    say = language.pick
    counts = say(
        "events: {:,}, operations: {:,}, refs read back: {:,}", "事件：{:,}，操作：{:,}，已核对的引用：{:,}"
    ).format(result.events, result.operations, result.refs)
    if result.torn_tail:
        counts += say(
            "; the last write was cut short, which DSH repairs", "；最后一次写入不完整，DSH 会自行修复"
        )
    if not result.checked_reopening:
        counts += say(
            "; it has the older log format {}, so whether DSH would reopen it was not checked",
            "；这是较旧的日志格式 {}，因此未检查 DSH 能否重新打开它",
        ).format(result.log_format)
    verdict = say("ok", "正常") if result.ok else say("FAILED", "未通过")
    findings = "".join(
        f"\n  {say('event', '事件')} {found.seq}: {found.problem}" for found in result.findings
    )
    return f"{result.session}: {verdict} ({counts}){findings}"
