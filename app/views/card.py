"""The layout and the fixed words of the settings card in DSH's web app."""

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.settings import setting_schemas

_SECTIONS = {
    ("Shake", "收起"): (
        "protectedTokens",
        "toolTextMinTokens",
        "assistantBlockMinTokens",
        "protectedTools",
        "auto",
        "cachePriceRatio",
    ),
    ("Reading back", "找回原文"): ("readMaxLimit", "readDefaultLimit", "requireSessionQuery"),
    ("Summaries", "分层摘要"): ("keepTurns", "segment", "title", "pruneFirst", "foldCallRecord"),
    ("Budget and reminders", "预算与提醒"): (
        "maxContextTokens",
        "triggerPct",
        "reservedTokens",
        "budget",
        "notice",
    ),
}
# Whatever is not placed above lands here, so a new setting is never missing from the card.
_GENERAL = ("General", "通用")

_LABELS = {
    "en": {
        "save": "Save",
        "saving": "Saving…",
        "saveFailed": "DSH did not save this. A home patch or a --patch file may override these settings.",
        "reset": "Reset",
        "remove": "Remove",
        "readOnly": "These settings cannot be changed from here.",
        "unavailable": "The settings appear once dsh-ebb is running.",
    },
    "zh": {
        "save": "保存",
        "saving": "正在保存…",
        "saveFailed": "DSH 未能保存。这些设置可能被 DSH 主目录中的 patch 或 --patch 文件覆盖了。",
        "reset": "重置",
        "remove": "移除",
        "readOnly": "无法在此处修改这些设置。",
        "unavailable": "dsh-ebb 运行后才会显示设置。",
    },
}


def build_card() -> Json:
    section_of = {key: title for title, keys in _SECTIONS.items() for key in keys}
    members: dict[tuple[str, str], list[str]] = {title: [] for title in (*_SECTIONS, _GENERAL)}
    for name in setting_schemas():
        members[section_of.get(name.partition(".")[0], _GENERAL)].append(name)
    sections = [{"title": {"en": en, "zh": zh}, "settings": names} for (en, zh), names in members.items()]
    return {"sections": sections, "labels": _LABELS}
