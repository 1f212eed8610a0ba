"""What people call each kind of content and each `auto` mode, and how figures are written for them."""

from typing import NamedTuple

from dsh_ebb.domain.conversation.composition import Content
from dsh_ebb.views.language import Language

_CONTENTS = {
    Content.TOOLS: ("tool definitions", "工具定义"),
    Content.SYSTEM: ("system messages", "系统消息"),
    Content.L3: ("oldest summaries", "最早的摘要"),
    Content.L2: ("merged summaries", "合并后的摘要"),
    Content.L1: ("summaries of turns", "对话摘要"),
    Content.EXCERPTS: ("excerpts", "历史摘录"),
    Content.USER: ("your messages", "你的消息"),
    Content.ANSWERS: ("answers", "回答"),
    Content.ARGUMENTS: ("tool arguments", "工具参数"),
    Content.REASONING: ("reasoning", "推理"),
    Content.RESULTS: ("tool results", "工具结果"),
    Content.UNESTIMATED: ("beyond DSH's estimate", "超出 DSH 估算的部分"),
}


class Choice(NamedTuple):
    name: tuple[str, str]
    effect: tuple[str, str]


AUTO_MODES: dict[bool | str, Choice] = {
    False: Choice(
        ("Never", "从不"),
        (
            "When the context is full, DSH summarises it and detail is lost.",
            "上下文满了由 DSH 总结，细节会丢失。",
        ),
    ),
    "rescue": Choice(
        ("As a last resort", "仅在必要时"),
        (
            "Only where DSH would otherwise cut or summarise. This is the default.",
            "仅在 DSH 即将截断或总结时。这是默认值。",
        ),
    ),
    True: Choice(
        ("When nearly full", "快满时"),
        ("Earlier, so there is always room to work.", "提早收起，始终留有余地。"),
    ),
    "lean": Choice(
        ("Whenever it saves money", "只要能省钱"),
        (
            "Keeps long sessions small. The model has to read back more often.",
            "让长会话保持精简，模型需要更常找回原文。",
        ),
    ),
}


def content_name(content: Content, language: Language = Language.EN) -> str:
    return language.pick(*_CONTENTS[content])


def content_label(content: Content, language: Language) -> str:
    name = content_name(content, language)
    return name[0].upper() + name[1:]


def short(number: float) -> str:
    """Three significant figures: 950, 12.3k, 1.5M."""
    number = float(f"{number:.3g}")
    for unit, suffix in ((10**6, "M"), (1000, "k")):
        if abs(number) >= unit:
            return f"{number / unit:g}{suffix}"
    return f"{number:g}"


def counted(count: int, noun: str, chinese: str, language: Language) -> str:
    """`chinese` is the noun with its measure word."""
    return language.pick(f"{count:,} {noun}{'' if count == 1 else 's'}", f"{count:,} {chinese}")


def tokens_in_words(count: int, language: Language) -> str:
    return counted(count, "token", "token", language)


def turns_in_words(first: int, last: int, language: Language) -> str:
    if first == last:
        return language.pick(f"turn {first}", f"第 {first} 轮")
    return language.pick(f"turns {first}–{last}", f"第 {first}–{last} 轮")
