"""What `/shake pin` and `/shake unpin` say, and the pins in `/shake status`."""

from collections.abc import Sequence

from dsh_ebb.services.pins import PinnedItem
from dsh_ebb.views.language import Language


def pinned(item: PinnedItem, language: Language) -> str:
    return language.pick(
        f"Pinned {item.target}: no shake will touch its {item.tokens:,} tokens. "
        f"To release it: /shake unpin {item.target}",
        f"已固定 {item.target}：它的 {item.tokens:,} token 不会被收起。如需取消：/shake unpin {item.target}",
    ) + _note_if_shaken(item, language)


def preview_text(item: PinnedItem, language: Language) -> str:
    return language.pick(
        f"Pinning {item.target} would keep {item.tokens:,} tokens from every shake. Nothing has changed yet.",
        f"固定 {item.target} 后，它的 {item.tokens:,} token 不会被收起。目前尚未做任何改动。",
    ) + _note_if_shaken(item, language)


def unpinned(item: PinnedItem, language: Language) -> str:
    return language.pick(
        f"Unpinned {item.target}: a shake may take it again.", f"已取消固定 {item.target}：它可以再次被收起。"
    )


def listed(items: Sequence[PinnedItem], language: Language) -> list[str]:
    say = language.pick
    lines = [
        f"- {item.target}: "
        + (
            say("in a summary", "已写入摘要")
            if item.is_summarised
            else f"{item.tokens:,} " + say("tokens", "token")
        )
        for item in items
    ]
    return [say("Pinned:", "已固定："), *lines] if items else []


def _note_if_shaken(item: PinnedItem, language: Language) -> str:
    if not item.is_shaken:
        return ""
    return language.pick(
        "\nA shake has already removed text from it. /shake restore REF or /shake undo brings that back.",
        "\n其中已有内容被收起，可用 /shake restore REF 或 /shake undo 恢复。",
    )
