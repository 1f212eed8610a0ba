"""What a command says when it cannot make out what was typed after it."""

from difflib import get_close_matches

from dsh_ebb.domain.base.text import one_line
from dsh_ebb.domain.shake.targets import is_target
from dsh_ebb.views.language import Language

_FORMS = {
    "/shake": ("swaps large outputs for placeholders", "把大段输出换成占位符"),
    "/shake deep": ("takes reasoning and tool calls too", "连同推理和工具调用一起收起"),
    "/shake T12|REF": ("takes only that turn or item", "只收起这一轮或这一项"),
    "/shake undo": ("puts back what the last shake took", "放回上一次收起的内容"),
    "/shake restore REF": ("puts back one item", "放回其中一项"),
    "/shake pin T12|REF": ("keeps it from every shake", "固定它，使它不被收起"),
    "/shake unpin T12|REF": ("releases a pin", "取消固定"),
    "/shake cancel": ("withdraws what has not run yet", "撤回尚未执行的操作"),
    "/shake status": ("shows what is pending, pinned and done", "查看待执行、已固定和已完成的操作"),
    "/context-status": ("shows what fills the context", "查看上下文被什么占用"),
}
_WORDS = ("deep", "undo", "restore", "pin", "unpin", "cancel", "status", "preview")


def usage(command: str, typed: str, language: Language) -> str:
    say = language.pick
    return "\n".join(
        [
            _fault(command, typed.split(), language),
            "",
            say("Usage:", "用法："),
            *(f"{form}{say(': ', '：')}{say(*effect)}" for form, effect in _FORMS.items()),
            say("Add preview to see the effect first.", "加上 preview 可以先查看效果。"),
        ]
    )


def _fault(command: str, words: list[str], language: Language) -> str:
    say, line = language.pick, one_line(" ".join(words), 80)
    if command != "shake":
        return say(f"/{command} takes nothing after it.", f"/{command} 后面不需要任何内容。")
    unknown = [
        word for word in words if word.lower() not in _WORDS and (word.isdigit() or not is_target(word))
    ]
    if not unknown:
        return say(f'"/shake {line}" is none of the forms below.', f"“/shake {line}”不是下列任何一种写法。")
    word = one_line(unknown[0], 40)
    guesses = [f"T{word}"] if word.isdigit() else get_close_matches(word.lower(), _WORDS, n=1)
    hint = "".join(say(f' Did you mean "{guess}"?', f"是否想写“{guess}”？") for guess in guesses)
    return say(f'/shake does not know "{word}".', f"/shake 不认识“{word}”。") + hint
