"""The layout and the fixed words of the settings card in DSH's web app."""

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.settings import setting_schemas
from dsh_ebb.views.labels import AUTO_MODES, Choice
from dsh_ebb.views.language import in_both

_TOKENS = ("tokens", "token")
# The few settings that the card opens with, each in plainer words than its description.
_BASICS: dict[str, dict[str, tuple[str, str]]] = {
    "auto": {
        "label": ("Free space automatically", "自动腾出空间"),
        "hint": (
            "Whatever is removed stays in the log, and the model can read it back.",
            "收起的内容仍保存在日志中，模型随时可以找回。",
        ),
    },
    "protectedTokens": {
        "label": ("Recent history to keep in full", "完整保留的最近对话"),
        "hint": (
            "A shake leaves this much alone. A page of text is about 700 tokens.",
            "这部分不会被收起。一页文字约 700 token。",
        ),
        "unit": _TOKENS,
    },
    "maxContextTokens": {
        "label": ("Largest context", "上下文上限"),
        "hint": (
            "Count the context as full at this size, such as 200k. 0 uses the model's whole window.",
            "达到这个大小（如 200k）即视为已满。0 表示使用模型的整个窗口。",
        ),
        "unit": _TOKENS,
    },
    "recall": {
        "label": ("What the model can look up", "模型可以查找的范围"),
        "hint": (
            "Sessions of another workspace are never shown to it.",
            "其他工作区的会话始终不会提供给模型。",
        ),
    },
}
_RECALL_SCOPES: dict[bool | str, Choice] = {
    "session": Choice(
        ("This session", "仅本会话"),
        (
            "Only what has left its own context. This is the default.",
            "仅限已离开本会话上下文的内容。这是默认值。",
        ),
    ),
    "workspace": Choice(
        ("The whole workspace", "整个工作区"),
        (
            "Also all that was said in its other sessions. This keeps an index of them on disk.",
            "还包括同一工作区其他会话的全部内容，并会在磁盘上建立索引。",
        ),
    ),
}
_CHOICES = {"auto": AUTO_MODES, "recall": _RECALL_SCOPES}

_SECTIONS = {
    ("Shake", "收起"): ("toolTextMinTokens", "assistantBlockMinTokens", "protectedTools", "cachePriceRatio"),
    ("Reading back", "找回原文"): ("readMaxLimit", "readDefaultLimit", "requireSessionQuery"),
    ("Summaries", "分层摘要"): ("keepTurns", "segment", "title", "pruneFirst", "foldCallRecord"),
    ("Budget and reminders", "预算与提醒"): ("triggerPct", "reservedTokens", "budget", "notice"),
}
# Whatever is not placed above lands here, so a new setting is never missing from the card.
_GENERAL = ("General", "通用")

_WORDS = {
    "save": ("Save", "保存"),
    "saving": ("Saving…", "正在保存…"),
    "saveFailed": (
        "DSH did not save this. A home patch or a --patch file may override these settings.",
        "DSH 未能保存。这些设置可能被 DSH 主目录中的 patch 或 --patch 文件覆盖了。",
    ),
    "reset": ("Reset", "重置"),
    "remove": ("Remove", "移除"),
    "rename": ("Rename to {name}", "改名为 {name}"),
    "advanced": ("Advanced", "高级设置"),
    "readOnly": ("These settings cannot be changed from here.", "无法在此处修改这些设置。"),
    "unavailable": ("The settings appear once dsh-ebb is running.", "dsh-ebb 运行后才会显示设置。"),
    "dropsComments": (
        "Saving rewrites dsh-ebb's row in cordis.patch.yml, and DSH drops any comments in that row.",
        "保存会重写 cordis.patch.yml 中 dsh-ebb 的配置，DSH 会丢弃其中的注释。",
    ),
    "command": ("The dsh-ebb command for the terminal is at ", "终端命令 dsh-ebb 位于 "),
    "uninstall": (
        "If Uninstall says that pnpm is missing, run `dsh-ebb uninstall` in a terminal.",
        "如果卸载时提示找不到 pnpm，请在终端运行 `dsh-ebb uninstall`。",
    ),
    "unsaved": ("Your changes to dsh-ebb's settings are not saved.", "dsh-ebb 的设置还有未保存的修改。"),
    "discard": ("Discard", "放弃修改"),
}


def build_card() -> Json:
    section_of = {key: title for title, keys in _SECTIONS.items() for key in keys}
    members: dict[tuple[str, str], list[str]] = {title: [] for title in (*_SECTIONS, _GENERAL)}
    for name in setting_schemas():
        if name not in _BASICS:
            members[section_of.get(name.partition(".")[0], _GENERAL)].append(name)
    return {
        "basics": [_basic(name) for name in _BASICS],
        "sections": [in_both({"title": title}) | {"settings": names} for title, names in members.items()],
        "words": in_both(_WORDS),
    }


def _basic(name: str) -> Json:
    choices = [
        {"value": value} | in_both(choice._asdict()) for value, choice in _CHOICES.get(name, {}).items()
    ]
    return {"name": name, "choices": choices} | in_both(_BASICS[name])
