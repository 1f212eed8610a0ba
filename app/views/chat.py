"""What the web app's chat says: a line for each operation, and the fixed words of its views."""

from collections import defaultdict

from dsh_ebb.domain.audit import Actor, Kind, Status
from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.conversation.nodes import Role
from dsh_ebb.services.effects import Effect
from dsh_ebb.views.labels import counted, tokens_in_words, turns_in_words
from dsh_ebb.views.language import Language, in_both
from dsh_ebb.views.operations import kind_label

WORDS = in_both(
    {
        "shake_read": ("Read removed text", "找回原文"),
        "context_search": ("Searched removed text", "搜索已移除的内容"),
        "context_map": ("Checked how full the context is", "查看上下文占用"),
        "compress": ("Summarised earlier turns", "把较早的对话写成摘要"),
        "failed": ("It did not work", "未成功"),
        "reminder": (
            "dsh-ebb asked the model to summarise earlier turns",
            "dsh-ebb 提醒模型把较早的对话写成摘要",
        ),
        "details": ("Show in the Ebb tab", "在 Ebb 标签页中查看"),
    }
)


class Line(Frozen):
    text: str
    operation: str


class Lines(Frozen):
    by_turn: dict[int, list[Line]]


def lines(effects: list[Effect], language: Language) -> Lines:
    by_turn = defaultdict(list)
    for effect in effects:
        if text := _sentence(effect, language):
            by_turn[effect.turn].append(Line(text=text, operation=effect.entry.id))
    return Lines(by_turn=by_turn)


def _sentence(effect: Effect, language: Language) -> str | None:
    """None for what changed nothing, and for DSH's own summary, which DSH shows."""
    say, entry = language.pick, effect.entry
    if not effect.turns:
        name = kind_label(entry.kind, language)
        is_worth_saying = entry.status is Status.FAILED and entry.actor is not Actor.HOST
        return (
            say(f"{name} failed, and nothing changed", f"{name}失败，没有任何改动")
            if is_worth_saying
            else None
        )
    tokens, turns = (
        tokens_in_words(abs(entry.tokens_freed), language),
        turns_in_words(*effect.turns, language),
    )
    match entry.kind:
        case Kind.SHAKE | Kind.DEEP_SHAKE:
            source, is_unasked = _source(effect, language), entry.actor is Actor.AUTO
            return say(
                f"Freed {tokens} from {source}{', automatically' * is_unasked}",
                f"已{'自动' * is_unasked}从 {source}中释放 {tokens}",
            )
        case Kind.UNDO | Kind.RESTORE:
            return say(f"Put back {tokens} from {turns}", f"已放回{turns}的 {tokens}")
        case Kind.COMPRESS:
            return say(f"Freed {tokens} with a summary of {turns}", f"已把{turns}写成摘要，释放 {tokens}")
        case Kind.CORRECT:
            return say(f"You corrected the summary of {turns}", f"你修改了{turns}的摘要")
        case Kind.PRUNE:
            source = _source(effect, language)
            return say(f"DSH cut {tokens} from {source}", f"DSH 从 {source}中截去了 {tokens}")
    return None


def _source(effect: Effect, language: Language) -> str:
    results, steps = effect.count(Role.TOOL), effect.count(Role.ASSISTANT)
    parts = [counted(results, "result", "个工具结果", language)] * bool(results)
    parts += [counted(steps, "step", "个步骤", language)] * bool(steps)
    return language.pick(" and ", "和 ").join(parts) or counted(
        len(effect.replaced), "message", "条消息", language
    )
