"""A preview as plain text."""

from dsh_ebb.domain.composition import Content
from dsh_ebb.domain.shake.orders import Mode
from dsh_ebb.domain.shake.preview import Exempt, Preview
from dsh_ebb.domain.shake.protections import Protection
from dsh_ebb.views.language import Language
from dsh_ebb.views.shakes import nothing_to_shake

CONTENT_NAMES = {
    Content.SYSTEM: ("system and host messages", "系统与宿主消息"),
    Content.L3: ("L3 summaries", "L3 摘要"),
    Content.L2: ("L2 summaries", "L2 摘要"),
    Content.L1: ("L1 summaries", "L1 摘要"),
    Content.EXCERPTS: ("excerpts", "历史摘录"),
    Content.USER: ("your messages", "你的消息"),
    Content.ANSWERS: ("answers", "回答"),
    Content.ARGUMENTS: ("tool arguments", "工具参数"),
    Content.REASONING: ("reasoning", "推理"),
    Content.RESULTS: ("tool results", "工具结果"),
}
_REASONS: dict[Protection | Exempt, tuple[str, str]] = {
    Protection.TAIL: ("the newest history (protectedTokens)", "最近的历史（protectedTokens）"),
    Protection.TOOL: ("results of protectedTools", "protectedTools 的结果"),
    Protection.QUESTION: ("questions that you answered", "你回答过的提问"),
    Protection.PLAN: ("the approved plan", "已批准的计划"),
    Protection.TODO: ("the current to-do list", "当前的待办列表"),
    Exempt.USER: ("your own messages", "你的消息"),
    Exempt.ERROR: ("failed results", "失败的工具结果"),
    Exempt.READ_BACK: ("text that the model read back", "模型回读的文本"),
    Exempt.ATTACHMENT: ("messages with images or files", "含图片或文件的消息"),
}


def preview_text(preview: Preview, language: Language = Language.EN) -> str:
    say = language.pick
    protected = [
        f"- {say(*_REASONS[kept.reason])}: {kept.tokens:,} " + say("tokens", "token")
        for kept in preview.protected
    ]
    sections = _changes(preview, language) if preview.messages else [[nothing_to_shake(language)]]
    if protected:
        sections.append([say("Protected:", "受保护的内容："), *protected])
    return "\n\n".join("\n".join(lines) for lines in sections)


def _changes(preview: Preview, language: Language) -> list[list[str]]:
    say = language.pick
    command = "/shake deep" if preview.mode is Mode.DEEP else "/shake"
    freed, share = f"{preview.tokens_freed:,}", f"{preview.tokens_freed / preview.tokens_before:.0%}"
    change = f"{preview.tokens_before:,} → {preview.tokens_after:,}"
    rebuilt, ratio = f"{preview.cache_rebuilt_tokens:,}", f"{preview.cache_price_ratio:g}"
    return [
        [
            say(
                f"{command} would free {freed} tokens ({share}): {change}. Nothing has changed yet.",
                f"{command} 将释放 {freed} token（{share}）：{change}。目前尚未做任何改动。",
            ),
            *(f"- {say(*CONTENT_NAMES[row.kind])}: {row.before:,} → {row.after:,}" for row in preview.kinds),
        ],
        [
            say("Largest items:", "最大的几项："),
            *(
                f"- {item.tokens:,} · T{item.turn} · {say(*CONTENT_NAMES[item.kind])} · {item.what}"
                for item in preview.largest
            ),
        ],
        [
            say(
                f"Cache: {rebuilt} tokens miss the prefix cache once. If a miss costs {ratio} times a hit, "
                f"that pays back after about {preview.payback_requests} requests.",
                f"缓存：{rebuilt} token 会有一次未命中前缀缓存。按未命中价格为命中的 {ratio} 倍计算，"
                f"约 {preview.payback_requests} 次请求后回本。",
            )
        ],
    ]
