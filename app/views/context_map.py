"""The map as plain text, for DSH's chat and for the model. It needs no fixed-width font."""

from itertools import accumulate

from dsh_ebb.domain.pressure.context_map import ContextMap, TierEntry, spread
from dsh_ebb.domain.pressure.meter import Gauge
from dsh_ebb.domain.tiers.offers import Obstacle
from dsh_ebb.views.language import Language

LISTED_BLOCKS = 40
"""Of each tier. Quotas keep a tier well below this, unless the model never merges."""
_LISTED_TURNS = 14
_OBSTACLES = {
    Obstacle.NO_RECALL: (
        "this agent cannot call shake_read, so nothing may be removed (requireSessionQuery)",
        "该智能体无法用 shake_read 找回原文，因此不能收起任何内容（requireSessionQuery）",
    ),
    Obstacle.OPEN_TRANSACTION: (
        "another compaction is still open; if it never ends, restart DSH",
        "另一次压缩尚未结束；若一直如此，请重启 DSH",
    ),
    Obstacle.OUT_OF_ORDER: (
        "the summary blocks are out of order; /compact repairs that, and /shake still works",
        "摘要的顺序有误；/compact 可以修复，/shake 仍可使用",
    ),
    Obstacle.SUBAGENT_AT_WORK: (
        "a subagent may compress only as its first step, or once at the line; carry on with the task",
        "子智能体只能在第一步压缩，或在上下文快满时压缩一次",
    ),
    Obstacle.PROTECTED: ("only the current and the newest turns remain", "只剩当前轮和最近几轮"),
    Obstacle.TOO_LITTLE: ("too little text for a summary to save anything", "内容太少，摘要省不下 token"),
    Obstacle.EMPTY: ("empty", "没有内容"),
    Obstacle.ONE_BLOCK: (
        "its one block is the newest, which stays",
        "这一层只有一条摘要，而最新的一条必须保留",
    ),
}
_GUIDANCE = (
    "Rules: a deeper key needs every shallower key offered above, in the same call. Each block must be "
    "smaller than what it replaces. Leave unfinished work alone; a low `to` keeps more detail, a high one "
    "frees more.\n"
    "Write in the conversation's language. The title is a short noun phrase (at most {title_cap} tokens). "
    "The summary must stand alone, in four parts:\n"
    "- Intent: the goal, why, and the user's constraints and corrections.\n"
    "- Actions: what was done and decided, by whom and why, with failed attempts and rejected options.\n"
    "- Outcome: what was and was not achieved, where the artefacts are, open items and next steps.\n"
    "- Data: values, identifiers, paths and commands still needed; no secrets.\n"
    "Keep all that could change a later decision, carry forward what merged blocks say, and add nothing "
    "learned after the range. Never report an unsent reply as sent."
)


def map_text(survey: ContextMap, language: Language = Language.EN) -> str:
    say, fixed, beyond = language.pick, f"{survey.fixed_tokens:,}", f"{survey.unestimated_tokens:,}"
    parts = [
        say(f"System prompt and tool definitions: {fixed} tokens", f"系统提示词和工具定义：{fixed} token"),
        *(line for zone in survey.zones for line in zone_lines(zone, survey, language)),
    ]
    if survey.unestimated_tokens:
        parts.append(
            say(
                f"Counted by the provider beyond DSH's estimate: {beyond} tokens",
                f"服务商多计、超出 DSH 估算的部分：{beyond} token",
            )
        )
    return "\n\n".join([usage_line(survey.usage, language), "\n".join(parts), offers_text(survey, language)])


def map_for_model(survey: ContextMap) -> str:
    text = map_text(survey)
    if not any(zone.to for zone in survey.zones):
        return text
    return f"{text}\n\n{_GUIDANCE.format(title_cap=survey.title_cap)}"


def usage_line(usage: Gauge, language: Language = Language.EN) -> str:
    say = language.pick
    if usage.budget is None:
        return say(
            f"Context: {usage.used:,} tokens. The log does not give the window yet; the next request will.",
            f"上下文：{usage.used:,} token。日志里还没有窗口大小，下一次请求后即可得知。",
        )
    share = f"{usage.used / usage.budget:.0%}"
    window = f"{usage.window:,}" if usage.window else say("not known yet", "未知")
    return say(
        f"Context: {usage.used:,} of a {usage.budget:,}-token budget ({share}). "
        f"The line is at {usage.line:,}; the window is {window}.",
        f"上下文：{usage.used:,} / 预算 {usage.budget:,} token（{share}）。"
        f"达到 {usage.line:,} 即视为快满，模型窗口为 {window}。",
    )


def zone_lines(zone: TierEntry, survey: ContextMap, language: Language = Language.EN) -> list[str]:
    say = language.pick
    size = say(f"{zone.tokens:,} tokens", f"{zone.tokens:,} token")
    if zone.quota_used is not None:
        size += say(f", {zone.quota_used:.0%} of its quota", f"，已用配额的 {zone.quota_used:.0%}")
    if not zone.tokens:
        size = say("empty", "空")
    if zone.level == 0:
        turns = f" T{survey.turns[0].turn}–T{survey.turns[-1].turn}" if survey.turns else ""
        return [say(f"L0, verbatim{turns}: {size}", f"L0 原文{turns}：{size}")]
    foreign = say(" (DSH's own summary)", "（DSH 自己的摘要）")
    return [
        say(f"L{zone.level}: {size}", f"L{zone.level}：{size}"),
        *(
            f"  {block.index}. {block.turns} · {block.tokens:,} · "
            f"{block.title}{foreign * block.foreign} · {block.ref}"
            for block in zone.blocks
        ),
    ]


def offers_text(survey: ContextMap, language: Language = Language.EN) -> str:
    say = language.pick
    if survey.obstacle:
        return say("compress is unavailable: {}.", "compress 不可用：{}。").format(
            say(*_OBSTACLES[survey.obstacle])
        )
    lines = [line for zone in reversed(survey.zones) for line in _offer(zone, survey, language)]
    if last := survey.prunes_through:
        lines.append(
            say(
                f"A call also turns the large outputs that it leaves, through T{last}, into placeholders.",
                f"压缩时，第 {last} 轮及更早的轮次里剩下的大段输出也会换成占位符。",
            )
        )
    return "\n".join([say("What compress accepts now:", "compress 当前可用的参数："), *lines])


def _offer(zone: TierEntry, survey: ContextMap, language: Language) -> list[str]:
    say, key = language.pick, f"l{zone.level}"
    if zone.obstacle:
        return [say(f"{key}: no, ", f"{key}：不可用，") + say(*_OBSTACLES[zone.obstacle])]
    cap = say(f" (summary up to {zone.summary_cap} tokens)", f"（摘要至多 {zone.summary_cap} token）")
    if zone.level == 3:
        return [say(f"{key}: yes, with no `to`", f"{key}：可用，不带 to") + cap]
    listed = [zone.to[index] for index in spread(len(zone.to), None if zone.level else _LISTED_TURNS)]
    lines = [f"{key}: to = " + ", ".join(f'"{anchor}"' for anchor in listed) + cap]
    if zone.level == 0:
        totals = accumulate(turn.tokens - turn.comes_back for turn in survey.turns)
        for turn, total in zip(survey.turns, totals, strict=True):
            if f"T{turn.turn}" in listed:
                reach = say(f"{total:,} tokens up to here", f"至此共 {total:,} token")
                lines.append(f"  T{turn.turn} · {reach}" + (f" · “{turn.opening}”" if turn.opening else ""))
    if len(listed) < len(zone.to):
        lines.append(say("  The turns between these are accepted too.", "  介于其间的轮次同样可用。"))
    return lines
