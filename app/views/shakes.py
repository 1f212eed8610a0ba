"""What `/shake` says."""

from collections.abc import Sequence

from dsh_ebb.domain.audit import Actor, AuditEntry, Kind, Status
from dsh_ebb.domain.settings.config import Finding
from dsh_ebb.domain.shake.plans import Mode, Reversal
from dsh_ebb.domain.shake.preview import Preview
from dsh_ebb.services.shakes import ShakeScheduled, ShakeStatus
from dsh_ebb.views.config_faults import finding_lines
from dsh_ebb.views.errors import explain
from dsh_ebb.views.language import Language
from dsh_ebb.views.operations import trigger_in_words

_LISTED_RUNS = 20
_WORTH_A_HINT = 1000
_NAMES = {
    Kind.SHAKE: ("plain shake", "普通收起"),
    Kind.DEEP_SHAKE: ("deep shake", "深度收起"),
    Kind.UNDO: ("undo", "撤销"),
    Kind.RESTORE: ("restore", "恢复"),
}
_ADDING = (Kind.UNDO, Kind.RESTORE)
_OUTCOMES = {
    Status.COMPLETED: ("completed", "已完成"),
    Status.FAILED: ("failed and will not be retried", "已失败，不会重试"),
    Status.CANCELLED: ("cancelled", "已取消"),
    Status.INHERITED: ("left to the parent session", "属于父会话，不在此执行"),
}


def scheduled(shake: ShakeScheduled, language: Language) -> str:
    freed, share = f"{shake.tokens_freed:,}", f"{shake.tokens_freed / shake.tokens_before:.0%}"
    deep = shake.mode is Mode.DEEP
    text = language.pick(
        f"{'Deep shake' if deep else 'Shake'} scheduled: it should free about {freed} tokens ({share}) "
        "before the next model request. The model can read all of it back. To withdraw it: /shake cancel",
        f"已安排{'深度' if deep else ''}收起：将在下一次模型请求前释放约 {freed} token（{share}），"
        "收起的内容都能找回原文。如需撤回：/shake cancel",
    )
    if deep or not _is_much_more(shake.work_left, shake.tokens_freed):
        return text
    return text + language.pick(
        f"\n\nReasoning, tool arguments and smaller results hold another {shake.work_left:,} tokens. "
        "To see what a deep shake would free: /shake deep preview",
        f"\n\n推理、工具参数和较小的结果还占 {shake.work_left:,} token。"
        "查看深度收起能释放多少：/shake deep preview",
    )


def hint_at_deep(deep: Preview, plain_frees: int, language: Language) -> str:
    if not _is_much_more(deep.tokens_freed - plain_frees, plain_frees):
        return ""
    freed, share = f"{deep.tokens_freed:,}", f"{deep.tokens_freed / deep.tokens_before:.0%}"
    return language.pick(
        f"\n\n/shake deep would free about {freed} tokens ({share}); see /shake deep preview.",
        f"\n\n/shake deep 可释放约 {freed} token（{share}），详见 /shake deep preview。",
    )


def cancelled(mode: Mode | Reversal, language: Language) -> str:
    if isinstance(mode, Reversal):
        return language.pick(f"The {mode} is cancelled. Nothing was put back.", "已撤回，上下文没有改动。")
    return language.pick("The shake is cancelled. Nothing was removed.", "已取消收起，上下文没有改动。")


def with_warnings(
    text: str, obstacle: Exception | None, skipped: list[int], notes: Sequence[Finding], language: Language
) -> str:
    """A report, after whatever stops shakes here and before whatever else needs the user's attention."""
    sections = [
        obstacle and explain(obstacle, language),
        text,
        skipped and _skipped_records(skipped, language),
        "\n".join(finding_lines(notes, language)),
    ]
    return "\n\n".join(str(section) for section in sections if section)


def status(now: ShakeStatus, now_ms: int, language: Language) -> str:
    say, shakes, to_free = language.pick, list(now.shakes), now.tokens_to_free
    if shakes and shakes[-1].status not in _OUTCOMES:
        lines = [_pending(shakes.pop(), to_free, now_ms, language)]
    else:
        lines = [say("No shake is pending.", "没有待执行的收起操作。")]
    if shakes:
        lines.append(say("Last: ", "上一次：") + _past(shakes[-1], now_ms, language))
    ran = [shake for shake in shakes if shake.messages]
    if ran and ran[-1] is not shakes[-1]:
        lines.append(say("Last that ran: ", "上一次实际执行：") + _past(ran[-1], now_ms, language))
    if automatic := [shake for shake in shakes if shake.actor is Actor.AUTO]:
        lines.append(say(f"Automatic runs: {len(automatic)}", f"自动收起：{len(automatic)} 次"))
        lines += [f"- {_past(run, now_ms, language)}" for run in reversed(automatic[-_LISTED_RUNS:])]
    if len(automatic) > _LISTED_RUNS:
        lines.append(say("`dsh-ebb audit` lists the earlier ones.", "更早的记录见 `dsh-ebb audit`。"))
    return "\n".join(lines)


def _is_much_more(more: int, freed: int) -> bool:
    return more >= max(freed // 2, _WORTH_A_HINT)


def _skipped_records(seqs: list[int], language: Language) -> str:
    listed = ", ".join(map(str, seqs[:10])) + (", …" if len(seqs) > 10 else "")
    return language.pick(
        f"Skipped records that are malformed or from a newer dsh-ebb, at seq {listed}. No text is affected.",
        f"已跳过格式有误或来自更新版本的记录，事件号 {listed}。文本不受影响。",
    )


def _pending(shake: AuditEntry, to_free: int | None, now_ms: int, language: Language) -> str:
    say, name, age = (
        language.pick,
        operation_name(shake, language),
        _duration(now_ms - shake.time_ms, language),
    )
    line = say(f"Pending for {age}: {name}. ", f"已等待 {age}：{name}。")
    if to_free is None:
        return line + say("It cannot run until that is put right.", "上述问题解决之前无法执行。")
    if shake.status is Status.EXECUTING:
        return line + say(
            "It was interrupted; your next message finishes it.", "执行曾被中断，下一条消息会将其完成。"
        )
    if shake.kind in _ADDING:
        return line + say(
            f"Your next message should add about {-to_free:,} tokens.",
            f"发送下一条消息时将增加约 {-to_free:,} token。",
        )
    if not to_free:
        return line + say(
            "It will free nothing: all that it chose has since left the context or become protected.",
            "它不会再释放任何空间：当时选中的内容已不在上下文中，或已受到保护。",
        )
    return line + say(
        f"Your next message should free about {to_free:,} tokens.",
        f"发送下一条消息时将释放约 {to_free:,} token。",
    )


def _past(shake: AuditEntry, now_ms: int, language: Language) -> str:
    say, name = language.pick, operation_name(shake, language)
    age, outcome = (
        _duration(now_ms - (shake.ended_ms or shake.time_ms), language),
        say(*_OUTCOMES[shake.status]),
    )
    if shake.inherited and shake.status is not Status.INHERITED:
        outcome += say(" before this branch began", "（在分支之前）")
    line = say(f"{name}, {age} ago, {outcome}", f"{name}，{age}前，{outcome}")
    if shake.cause == "no-room":
        line += say("; the text no longer fitted", "；上下文已放不下这些内容")
    elif shake.kind in _ADDING and shake.messages:
        line += say(f"; it added {-shake.tokens_freed:,} tokens", f"；增加了 {-shake.tokens_freed:,} token")
    elif shake.status in (Status.COMPLETED, Status.FAILED) or shake.messages:
        line += say(f"; it freed {shake.tokens_freed:,} tokens", f"；释放了 {shake.tokens_freed:,} token")
    return line + say(".", "。")


def operation_name(shake: AuditEntry, language: Language) -> str:
    say = language.pick
    name = say(*_NAMES[shake.kind])
    if trigger := trigger_in_words(shake, language):
        return say(f"{name} ({trigger})", f"{name}（{trigger}）")
    return name


def _duration(milliseconds: int, language: Language) -> str:
    seconds = max(0, milliseconds // 1000)
    for unit, en, zh in ((86_400, "days", "天"), (3600, "hours", "小时"), (60, "minutes", "分钟")):
        if seconds >= 2 * unit:
            return f"{seconds // unit} {language.pick(en, zh)}"
    return f"{seconds} {language.pick('s', '秒')}"
