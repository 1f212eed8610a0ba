"""A preview as plain text."""

from dsh_ebb.domain.shake.plans import Mode, Policy
from dsh_ebb.domain.shake.preview import Exempt, HeldBack, Preview
from dsh_ebb.domain.shake.protections import Protection
from dsh_ebb.views.labels import content_label
from dsh_ebb.views.language import Language

_REASONS: dict[Protection | Exempt, tuple[str, str]] = {
    Protection.PIN: ("what you pinned", "你固定的内容"),
    Protection.RESTORED: ("what you restored", "你恢复的内容"),
    Protection.TAIL: ("the newest history (protectedTokens)", "最近的历史（protectedTokens）"),
    Protection.TOOL: ("results of protectedTools", "protectedTools 的结果"),
    Protection.QUESTION: ("questions that you answered", "你回答过的提问"),
    Protection.PLAN: ("the approved plan", "已批准的计划"),
    Protection.TODO: ("the current to-do list", "当前的待办列表"),
    Exempt.USER: ("your own messages", "你的消息"),
    Exempt.ERROR: ("failed results", "失败的工具结果"),
    Exempt.READ_BACK: ("text that the model read back", "模型找回的原文"),
    Exempt.ATTACHMENT: ("messages with images or files", "含图片或文件的消息"),
}
_WITH_DEEP = "/shake deep can remove it.", "/shake deep 可以收起它。"
_WAYS_FORWARD: dict[Protection | Exempt, tuple[str, str]] = {
    Protection.TOOL: (
        "Take that tool off the list, and a shake can remove it.",
        "把该工具移出这个列表即可收起它。",
    ),
    Protection.PIN: ("/shake unpin releases it.", "可用 /shake unpin 取消固定。"),
    Exempt.ERROR: _WITH_DEEP,
    Exempt.READ_BACK: _WITH_DEEP,
}


def preview_text(preview: Preview, language: Language = Language.EN, target: str = "") -> str:
    """`target` is the turn or ref that the shake is limited to."""
    say = language.pick
    protected = [
        f"- {say(*_REASONS[kept.reason])}: {kept.tokens:,} " + say("tokens", "token")
        for kept in preview.protected
    ]
    sections = (
        _changes(preview, target, language) if preview.messages else [[nothing_to_shake(preview, language)]]
    )
    if protected:
        sections.append([say("These stay:", "保留不动的内容："), *protected])
    return "\n\n".join("\n".join(lines) for lines in sections)


def nothing_to_shake(preview: Preview, language: Language) -> str:
    say, least = language.pick, f"{preview.policy.tool_text_min_tokens:,}"
    if preview.held_back:
        cause = _what_protects(preview.held_back, preview.policy, language)
    elif preview.mode is Mode.PLAIN:
        cause = say(
            f"No tool output reaches {least} tokens (toolTextMinTokens), "
            "and no answer has a large code block.",
            f"没有达到 {least} token 的工具输出（toolTextMinTokens），回答里也没有大段代码。",
        )
    else:
        cause = say("No older step is large enough to save anything.", "较早的步骤都太小，省不下空间。")
    return say("Nothing to shake. ", "没有可收起的内容。") + cause


def nothing_to_take_from(target: str, language: Language) -> str:
    return language.pick(
        f"Nothing to shake in {target}: it is pinned, shaken already or too small, or it is something that "
        "always stays, such as your messages and the words of an answer.",
        f"{target} 中没有可收起的内容：它已被固定、已经收起或太小，"
        "或者属于始终保留的内容（如你的消息和回答正文）。",
    )


def _what_protects(held: HeldBack, policy: Policy, language: Language) -> str:
    say, item = language.pick, held.item
    largest = say(
        f"The largest item, {item.what} ({item.tokens:,} tokens, turn {item.turn}), ",
        f"最大的一项是第 {item.turn} 轮的 {item.what}（{item.tokens:,} token），",
    )
    if held.reason is Protection.TAIL:
        kept, wait = f"{policy.protected_tokens:,}", f"{policy.protected_tokens - held.newer_tokens:,}"
        return largest + say(
            f"reaches into the newest {kept} tokens, which always stay. It can go after about {wait} more "
            f"tokens of conversation, or now if you set protectedTokens to {held.newer_tokens} or less.",
            f"它有一部分在始终保留的最近 {kept} token 之内。对话再增加约 {wait} token 后即可收起；"
            f"把 protectedTokens 设为 {held.newer_tokens} 或更小，现在就可以。",
        )
    what = say(*_REASONS[held.reason])
    way = _WAYS_FORWARD.get(held.reason, ("Only a summary can replace it.", "只有摘要能收起它。"))
    return largest + say(f"stays, as a shake keeps {what}. ", f"它属于{what}，因此保留。") + say(*way)


def _changes(preview: Preview, target: str, language: Language) -> list[list[str]]:
    say = language.pick
    command = f"/shake {target}" if target else "/shake deep" if preview.mode is Mode.DEEP else "/shake"
    freed, share = f"{preview.tokens_freed:,}", f"{preview.tokens_freed / preview.tokens_before:.0%}"
    change = f"{preview.tokens_before:,} → {preview.tokens_after:,}"
    rebuilt, ratio = f"{preview.cache_rebuilt_tokens:,}", f"{preview.cache_price_ratio:g}"
    return [
        [
            say(
                f"{command} would free {freed} tokens ({share}): {change}. Nothing has changed yet.",
                f"{command} 将释放 {freed} token（{share}）：{change}。目前尚未做任何改动。",
            ),
            *(
                f"- {content_label(row.kind, language)}: {row.before:,} → {row.after:,}"
                for row in preview.kinds
                if row.before != row.after
            ),
        ],
        [
            say("Largest items:", "最大的几项："),
            *(
                say(
                    f"- Turn {item.turn}, {item.tokens:,} tokens: {item.what}",
                    f"- 第 {item.turn} 轮，{item.tokens:,} token：{item.what}",
                )
                for item in preview.largest
            ),
        ],
        [
            say(
                f"Cost: the next request pays the uncached price for {rebuilt} tokens, once. At {ratio} "
                f"times the cached price, that pays back after about {preview.payback_requests} requests.",
                f"费用：下一次请求有 {rebuilt} token 无法命中缓存。按未命中价格为命中的 {ratio} 倍计算，"
                f"约 {preview.payback_requests} 次请求后回本。",
            )
        ],
    ]
