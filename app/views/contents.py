"""What people call each kind of content, in previews and in the report."""

from dsh_ebb.domain.conversation.composition import Content
from dsh_ebb.views.language import Language

_NAMES = {
    Content.TOOLS: ("tool definitions", "工具定义"),
    Content.SYSTEM: ("system messages", "系统消息"),
    Content.L3: ("L3 summaries", "L3 摘要"),
    Content.L2: ("L2 summaries", "L2 摘要"),
    Content.L1: ("L1 summaries", "L1 摘要"),
    Content.EXCERPTS: ("excerpts", "历史摘录"),
    Content.USER: ("your messages", "你的消息"),
    Content.ANSWERS: ("answers", "回答"),
    Content.ARGUMENTS: ("tool arguments", "工具参数"),
    Content.REASONING: ("reasoning", "推理"),
    Content.RESULTS: ("tool results", "工具结果"),
    Content.UNESTIMATED: ("beyond DSH's estimate", "超出 DSH 估算的部分"),
}


def content_name(content: Content, language: Language = Language.EN) -> str:
    return language.pick(*_NAMES[content])
