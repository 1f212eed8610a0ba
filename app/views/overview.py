"""What `/context-status` says. The model gets the map instead, with the anchors that `compress` needs."""

from dsh_ebb.domain.base.text import one_line
from dsh_ebb.domain.pressure.meter import Gauge
from dsh_ebb.services.overview import Overview
from dsh_ebb.views.labels import AUTO_MODES, content_label, tokens_in_words, turns_in_words
from dsh_ebb.views.language import Language

_LISTED_SUMMARIES = 10
_WORTH_A_DEEP_SHAKE = 1000


def overview_text(now: Overview, language: Language) -> str:
    colon = language.pick(": ", "：")
    shares = [
        f"- {content_label(content, language)}{colon}{tokens_in_words(tokens, language)}"
        for content, tokens in now.held.most_common()
    ]
    sections = [[_fullness(now.gauge, language), *shares], _summaries(now, language), _advice(now, language)]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _fullness(gauge: Gauge, language: Language) -> str:
    say = language.pick
    if not gauge.budget:
        return say(f"Context: {gauge.used:,} tokens.", f"上下文：{gauge.used:,} token。")
    share = f"{gauge.used / gauge.budget:.0%}"
    return say(
        f"Context: {gauge.used:,} of {gauge.budget:,} tokens ({share}).",
        f"上下文：{gauge.used:,} / {gauge.budget:,} token（{share}）。",
    ) + (say(" It is nearly full.", "已接近占满。") if gauge.line and gauge.used >= gauge.line else "")


def _summaries(now: Overview, language: Language) -> list[str]:
    say, count = language.pick, len(now.summaries)
    lines = [
        f"- {turns_in_words(block.coverage.first_turn, block.turn, language).capitalize()}"
        f"{say(': ', '：')}{one_line(block.heading.title, 120)}"
        for block in now.summaries[-_LISTED_SUMMARIES:]
        if block.heading and block.coverage
    ]
    if count > len(lines):
        return [say(f"The newest of {count:,} summaries:", f"共 {count:,} 条摘要，最近的几条："), *lines]
    return [say("Summaries:", "摘要："), *lines] if lines else []


def _advice(now: Overview, language: Language) -> list[str]:
    say, lines = language.pick, []
    if now.is_pending:
        lines.append(
            say("An operation runs with your next message.", "有一项操作将在你发送下一条消息时执行。")
        )
    elif now.plain_frees:
        lines.append(
            say(
                f"/shake would free {now.plain_frees:,} tokens.", f"/shake 可释放 {now.plain_frees:,} token。"
            )
        )
    if not now.is_pending and now.work_left >= _WORTH_A_DEEP_SHAKE:
        lines.append(
            say(
                f"/shake deep also reaches {now.work_left:,} tokens of reasoning, "
                "tool calls and smaller results.",
                f"/shake deep 还能处理 {now.work_left:,} token 的推理、工具调用和较小的结果。",
            )
        )
    if not lines:
        lines.append(say("There is nothing worth shaking yet.", "目前还没有值得收起的内容。"))
    mode = say(*AUTO_MODES[now.auto].name)
    return [*lines, say(f"Freeing space automatically: {mode.lower()}.", f"自动腾出空间：{mode}。")]
