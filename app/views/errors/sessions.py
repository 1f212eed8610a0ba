"""Failures of an open session: its shakes, its recall, and why it may be read-only."""

from collections.abc import Sequence

from dsh_ebb.domain.recall.filters import BadTurnsError
from dsh_ebb.domain.recall.pages import NoSuchLinesError, PastTheEndError
from dsh_ebb.domain.recall.reading import NotARefError, UnknownRefError
from dsh_ebb.domain.recall.regex import BadRegexError
from dsh_ebb.domain.recall.search import MAX_QUERY, BadQueryError, NegativeCountError
from dsh_ebb.domain.shake.lifecycle import AlreadyPendingError, AlreadyStartedError
from dsh_ebb.services import session
from dsh_ebb.services.cost import BadCostOptionError
from dsh_ebb.services.recall import OtherSessionsOffError, RefOfAnotherSessionError
from dsh_ebb.services.shakes import NoRecallError
from dsh_ebb.views.config_faults import finding_lines
from dsh_ebb.views.errors import control, logs
from dsh_ebb.views.language import Language


def bug(language: Language) -> str:
    return language.pick(
        "dsh-ebb hit a bug and wrote nothing. Please report it with logs/dsh-ebb.log from DSH's home.",
        "dsh-ebb 遇到了程序错误，没有写入任何内容。请附上 DSH 主目录下的 logs/dsh-ebb.log 反馈。",
    )


def sentence(error: Exception, language: Language) -> str | None:
    if isinstance(error, session.ReadOnlyError):
        return _read_only(error, language)
    return _of_shakes(error, language) or control.sentence(error, language) or _of_recall(error, language)


def bad_request(fault: str) -> str:
    return f"Bad request. {fault}"


def refused_write(summarised_tiers: Sequence[int], language: Language) -> str:
    if summarised_tiers:
        keys = ", ".join(f"l{tier}" for tier in summarised_tiers)
        return f"The log refused a write. Written, so do not repeat: {keys}."
    return language.pick("The log refused a write, so nothing changed.", "日志拒绝了写入，未做任何改动。")


def _read_only(error: session.ReadOnlyError, language: Language) -> str:
    say = language.pick
    match error:
        case session.BadSettingsError(faults):
            lead = say(
                "dsh-ebb reads back but writes nothing until its settings are fixed:",
                "以下设置修正之前，dsh-ebb 只能找回原文，不会收起任何内容：",
            )
            return lead + "".join(f"\n- {fault}" for fault in finding_lines(faults, language))
        case session.OtherLogFormatError(found, ours):
            cause = say(
                f"this DSH uses log format {found}, and dsh-ebb writes format {ours}. Upgrade the older one.",
                f"此 DSH 使用日志格式 {found}，而 dsh-ebb 写入格式 {ours}。请升级较旧的一方。",
            )
        case session.NoPluginRecordsError():
            cause = say(
                "this DSH lacks appendPluginRecord. Use DSH 0.2.1, or upgrade dsh-ebb.",
                "此 DSH 缺少 appendPluginRecord。请使用 DSH 0.2.1，或升级 dsh-ebb。",
            )
        case session.IncompleteReplayError():
            cause = logs.sentence(error.cause) or bug(language)
        case _:
            cause = say("this profile does not save sessions.", "此 profile 不保存会话。")
    return (
        say("dsh-ebb reads back but writes nothing here: ", "dsh-ebb 在此只能找回原文，不会收起任何内容：")
        + cause
    )


def _of_shakes(error: Exception, language: Language) -> str | None:
    say = language.pick
    match error:
        case AlreadyPendingError():
            return say(
                "A shake, undo or restore is already pending. "
                "Send a message to run it, or /shake cancel to withdraw it.",
                "已有待执行的收起、撤销或恢复操作。发送下一条消息即可执行，或用 /shake cancel 撤回。",
            )
        case AlreadyStartedError():
            return say(
                "The operation has already started and cannot be cancelled. Your next message finishes it.",
                "操作已经开始，无法取消。下一条消息会将其完成。",
            )
        case session.BusyError():
            return say(
                "The session is busy. Try again when it is idle; nothing was queued.",
                "会话正忙，请等空闲后重试；命令不会排队。",
            )
        case NoRecallError():
            return say(
                "This agent cannot call shake_read, so nothing is removed from it. "
                "Allow that tool, or set requireSessionQuery to false.",
                "该智能体无法调用 shake_read，因此不会收起它的内容。"
                "请允许该工具，或将 requireSessionQuery 设为 false。",
            )
    return None


def _of_recall(error: Exception, language: Language) -> str | None:
    match error:
        case OtherSessionsOffError():
            return language.pick(
                "Other sessions are not searched, because the setting `recall` is `session`. The user can "
                "set it to `workspace` in dsh-ebb's settings.",
                "设置 recall 为 session，因此不能搜索其他会话。可在 dsh-ebb 的设置中改为“整个工作区”。",
            )
        case RefOfAnotherSessionError(ref):
            return (
                f"No text removed from this session matches {ref}. A ref from another session, such as your "
                "parent's, reads only if the user sets dsh-ebb's `recall` to `workspace`. Ask for the text."
            )
        case UnknownRefError(ref):
            return language.pick(
                f"No text removed from this session matches {ref}. Check the ref, or search for the text.",
                f"此会话收起的内容中没有 {ref}。请核对引用，或搜索原文。",
            )
        case NotARefError():
            return language.pick(
                "That is not a ref. Copy a whole one: shake:2: and then 12 hex digits.",
                "这不是引用。请完整复制：shake:2: 加 12 位十六进制数字。",
            )
        case PastTheEndError(length):
            return f"offset is past the end; the text has {length} code points."
        case NoSuchLinesError(lines):
            return (
                f'The text has {lines} lines. Give lines as "10-40", as "10-", or as "-30" for the last 30.'
            )
        case BadTurnsError():
            return 'Give turns as "T12", "T3-T9" or "T20-", with commas between several.'
        case BadRegexError(fault):
            return f"RE2 cannot run that regular expression: {fault}. Fix it, or search without regex."
        case BadCostOptionError(option, least):
            return f"The {option} must be {least:,} or more."
        case NegativeCountError():
            return "limit and skip cannot be negative."
        case BadQueryError():
            return f"Give a query of 1 to {MAX_QUERY} characters that is not blank."
    return None
