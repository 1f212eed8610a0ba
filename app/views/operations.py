"""What people call each kind of operation, who ran it, and how it ended."""

from dsh_ebb.domain.audit import Actor, AuditEntry, Kind, Status
from dsh_ebb.views.language import Language

_KINDS = {
    Kind.SHAKE: ("Shake", "收起"),
    Kind.DEEP_SHAKE: ("Deep shake", "深度收起"),
    Kind.UNDO: ("Undo", "撤销"),
    Kind.RESTORE: ("Restore", "恢复"),
    Kind.PIN: ("Pin", "固定"),
    Kind.UNPIN: ("Unpin", "取消固定"),
    Kind.COMPRESS: ("Summary", "写摘要"),
    Kind.CORRECT: ("Correction", "修改摘要"),
    Kind.FOLD: ("Tidy-up", "整理调用"),
    Kind.PRUNE: ("DSH's cut", "DSH 截断"),
    Kind.COMPACT: ("DSH's summary", "DSH 压缩"),
    Kind.REPLACE: ("Other", "其他"),
}
_ACTORS = {
    Actor.USER: ("you", "你"),
    Actor.MODEL: ("model", "模型"),
    Actor.AUTO: ("automatic", "自动"),
    Actor.HOST: ("DSH", "DSH"),
    Actor.OTHER: ("another plugin", "其他插件"),
}
_TRIGGERS: dict[str | None, tuple[str, str]] = {
    "line": ("automatic, as the context was nearly full", "上下文快满时自动执行"),
    "rescue": ("automatic, in the place of DSH's lossy compaction", "自动执行，代替 DSH 的有损压缩"),
    "lean": ("automatic, to lower the input cost", "为降低输入费用自动执行"),
    "overflow": ("automatic, after an overflow", "超出窗口后自动执行"),
    "compress": ("along with a summary", "写摘要时一并执行"),
}
_CAUSES: dict[str | None, tuple[str, str]] = {
    "append": ("DSH refused a write", "DSH 拒绝了写入"),
    "guard": ("it would have damaged the log", "会损坏日志"),
    "no-room": ("the text no longer fitted", "上下文已放不下"),
    "unsaved": ("it could not be saved", "无法保存"),
    "user": ("by you", "由你取消"),
}
_STATUSES = {
    Status.SCHEDULED: "待执行",
    Status.EXECUTING: "执行中",
    Status.COMPLETED: "已完成",
    Status.FAILED: "失败",
    Status.CANCELLED: "已取消",
    Status.INHERITED: "属于父会话",
}


def kind_label(kind: Kind, language: Language) -> str:
    return language.pick(*_KINDS[kind])


def actor_name(actor: Actor, language: Language) -> str:
    return language.pick(*_ACTORS.get(actor, (actor, actor)))


def trigger_in_words(entry: AuditEntry, language: Language) -> str:
    """Why a shake ran, if nobody asked for it."""
    return language.pick(*_TRIGGERS.get(entry.reason, ("", "")))


def cause_in_words(entry: AuditEntry, language: Language) -> str:
    """Why it failed or was cancelled."""
    return language.pick(*_CAUSES.get(entry.cause, ("", "")))


def status_name(status: Status, language: Language) -> str:
    return language.pick(status, _STATUSES[status])
