"""What `/shake undo` and `/shake restore` say."""

from dsh_ebb.domain.shake.plans import Reversal
from dsh_ebb.services.restores import RestorePreview
from dsh_ebb.views.language import Language
from dsh_ebb.views.shakes import operation_name


def scheduled(plan: RestorePreview, language: Language) -> str:
    say = language.pick
    name = say("Undo", "撤销") if plan.mode is Reversal.UNDO else say("Restore", "恢复")
    lead = say(
        f"{name} scheduled: it should add about {plan.tokens_added:,} tokens before the next model request "
        f"({_change(plan)}). To withdraw it: /shake cancel",
        f"已安排{name}：将在下一次模型请求前增加约 {plan.tokens_added:,} token（{_change(plan)}）。"
        "如需撤回：/shake cancel",
    )
    return "\n".join([lead, *_details(plan, language)])


def preview_text(plan: RestorePreview, language: Language) -> str:
    say = language.pick
    lead = say(
        f"/shake {plan.mode} would add {plan.tokens_added:,} tokens: {_change(plan)}. "
        "Nothing has changed yet.",
        f"/shake {plan.mode} 将增加 {plan.tokens_added:,} token：{_change(plan)}。目前尚未做任何改动。",
    )
    cache = say(
        f"- Cache: the next request pays the uncached price for {plan.cache_rebuilt_tokens:,} tokens.",
        f"- 缓存：下一次请求有 {plan.cache_rebuilt_tokens:,} token 无法命中缓存。",
    )
    return "\n".join([lead, *_details(plan, language), cache])


def _change(plan: RestorePreview) -> str:
    return f"{plan.gauge.used:,} → {plan.tokens_after:,}"


def _details(plan: RestorePreview, language: Language) -> list[str]:
    say, lines = language.pick, []
    if plan.shake:
        name = operation_name(plan.shake, language)
        lines.append(
            say(f"It reverses the newest {name} still in force.", f"撤销的是仍然生效的最近一次{name}。")
        )
    if plan.results:
        lines.append(
            say(
                f"Tool results that come back exactly as they were: {plan.results:,}.",
                f"{plan.results:,} 个工具结果将原样恢复。",
            )
        )
    if plan.excerpts:
        lines.append(
            say(
                f"Excerpts that get their full text back: {plan.excerpts:,}. DSH cannot bring steps back, so "
                "the model reads that text as quoted history.",
                f"{plan.excerpts:,} 段历史摘录将恢复原文。"
                "DSH 无法还原步骤本身，因此模型读到的是引用的历史记录。",
            )
        )
    if plan.is_nearly_full:
        lines.append(
            say(
                "The context will then be nearly full, so this text may soon be shaken or summarised again.",
                "恢复后上下文将接近占满，这些内容可能很快又被收起或写成摘要。",
            )
        )
    return [f"- {line}" for line in lines]
