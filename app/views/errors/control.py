"""Why an undo, a restore, a pin or a correction was refused. People read these in DSH."""

from dsh_ebb.domain.shake.pins import AlreadyPinnedError, NotPinnedError
from dsh_ebb.domain.shake.restoration import (
    AlreadyInContextError,
    NoRoomError,
    NothingToUndoError,
    NotTextError,
)
from dsh_ebb.domain.shake.targets import BadTargetError, NoSuchTurnError, SummarisedError
from dsh_ebb.domain.tiers.correction import BadCorrectionError, NoSuchSummaryError, UnchangedSummaryError
from dsh_ebb.services.outline import LeftTheContextError
from dsh_ebb.views.language import Language


def sentence(error: Exception, language: Language) -> str | None:
    words = _of_restores(error) or _of_pins(error) or _of_corrections(error)
    return language.pick(*words) if words else None


def _of_restores(error: Exception) -> tuple[str, str] | None:
    match error:
        case NothingToUndoError():
            return (
                "Nothing to undo: no shake is still in force. A summary cannot be undone.",
                "没有可撤销的操作：当前没有仍然生效的收起。摘要无法撤销。",
            )
        case AlreadyInContextError(ref):
            return f"The text of {ref} is already in the context.", f"{ref} 的内容已在上下文中。"
        case NotTextError():
            return (
                "That is an image, and only text can be restored. The model can see it with shake_read.",
                "这是一张图片，只有文本可以恢复。模型可以用 shake_read 查看它。",
            )
        case NoRoomError(tokens, budget):
            return (
                f"That would not fit: the context would hold {tokens:,} tokens, and it has room for "
                f"{budget:,}. Restore a smaller item with /shake restore REF, or free some space first.",
                f"放不下：恢复后上下文将有 {tokens:,} token，而上限是 {budget:,}。"
                "可用 /shake restore REF 只恢复较小的一项，或先释放一些空间。",
            )
        case SummarisedError(name):
            return (
                f"A summary covers {name}, so it cannot be shaken, restored or pinned. "
                "The model can still read the original back.",
                f"{name} 已写入摘要，无法收起、恢复或固定。模型仍然可以找回原文。",
            )
    return None


def _of_pins(error: Exception) -> tuple[str, str] | None:
    match error:
        case BadTargetError():
            return (
                "Give one turn, such as T12, or one ref: shake:2: and then 12 hex digits.",
                "请给出一个轮次（如 T12）或一个引用（shake:2: 加 12 位十六进制数字）。",
            )
        case NoSuchTurnError(name):
            return f"This session has no turn {name}.", f"此会话没有 {name} 这一轮。"
        case AlreadyPinnedError(name):
            return f"{name} is already pinned.", f"{name} 已经固定。"
        case NotPinnedError(name):
            return (
                f"{name} is not pinned. /shake status lists the pins.",
                f"{name} 没有被固定。/shake status 会列出已固定的内容。",
            )
    return None


def _of_corrections(error: Exception) -> tuple[str, str] | None:
    match error:
        case NoSuchSummaryError():
            return (
                "That summary has been merged or corrected meanwhile. Copy your text, and open the new one.",
                "这条摘要已被合并或修改。请先复制你的文字，再打开新的摘要。",
            )
        case LeftTheContextError():
            return "This has left the context meanwhile.", "这项内容已不在上下文中。"
        case UnchangedSummaryError():
            return "The summary already says exactly that.", "摘要的内容没有变化。"
        case BadCorrectionError(fault):
            name = "标题" if fault.text == "title" else "摘要"
            if not fault.size:
                return f"The {fault.text} cannot be blank.", f"{name}不能为空。"
            return (
                f"The {fault.text} has about {fault.size:,} tokens. Shorten it to {fault.limit:,}.",
                f"{name}约有 {fault.size:,} token，请缩短到 {fault.limit:,} 以内。",
            )
    return None
