"""The one shape that every list in the tab has, and what a row opens into."""

from collections.abc import Sequence

from dsh_ebb.domain.base.frozen import Frozen, Json
from dsh_ebb.views.language import Language
from dsh_ebb.views.tab.asked import Asked

PAGE_ROWS = 30
PAGE_CHARACTERS = 20_000
TITLE_CHARACTERS = 160

_KINDS = {
    "system": ("Instructions", "系统提示"),
    "prompt": ("Your message", "你的消息"),
    "assistant": ("Assistant", "助手"),
    "reasoning": ("Reasoning", "推理"),
    "tool-call": ("Tool call", "工具调用"),
    "result": ("Tool result", "工具结果"),
    "shortened-result": ("Shortened result", "已截短的结果"),
    "placeholder": ("Placeholder", "占位符"),
    "excerpt": ("Excerpt", "历史摘录"),
    "restored-history": ("Restored", "已恢复"),
    "summary": ("Summary", "摘要"),
    "report": ("Subagent's report", "子智能体报告"),
    "notice": ("Reminder", "提醒"),
    "injected": ("Added by DSH", "DSH 添加的内容"),
    "image": ("Image", "图片"),
    "file": ("File", "文件"),
}


class Offer(Frozen):
    """Something that the user can do. Without `input` it cannot be done now, and `effect` says why."""

    effect: str
    input: str | None = None
    """What follows `/shake` in the command that does it."""


class Link(Frozen):
    look: str
    target: str


class Row(Frozen):
    key: str
    turns: str = ""
    title: str
    tags: list[str]
    tokens: int | None = None
    passage: str = ""
    opens: Link | None = None
    pin: Offer | None = None
    is_pinned: bool = False
    """Then `pin` takes the pin off."""
    shake: Offer | None = None


class Rows(Frozen):
    rows: list[Row]
    total: int | None
    """A search does not count its hits."""
    previous: int | None
    """What to skip for the page before."""
    next: int | None
    note: str = ""
    is_incomplete: bool = False
    """Asking again later gives more."""


class Draft(Frozen):
    """A summary as the user may correct it."""

    ref: str
    title: str
    text: str


class Reading(Frozen):
    """One page of a text."""

    text: str
    next: int | None
    note: str = ""
    image: Json | None = None
    """The attachment, for DSH to load."""
    restore: Offer | None = None
    draft: Draft | None = None


def kind_name(kind: str, language: Language) -> str:
    return language.pick(*_KINDS.get(kind, (kind, kind)))


def page_of(asked: Asked) -> slice:
    return slice(asked.skip, asked.skip + PAGE_ROWS)


def paged(rows: Sequence[Row], total: int, asked: Asked, note: str = "") -> Rows:
    """`rows` are those of `page_of(asked)`."""
    end = asked.skip + PAGE_ROWS
    previous = max(0, min(asked.skip, total) - PAGE_ROWS) if asked.skip else None
    return Rows(rows=list(rows), total=total, previous=previous, next=end if end < total else None, note=note)
