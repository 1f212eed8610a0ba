"""Text made safe for a terminal, and laid out in columns."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime

from rich.cells import cell_len

from dsh_ebb.views.language import Language

# C0 but for tab and line feed, DEL, C1, and the marks that reorder or break a line.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")

_IN_CHINESE = {
    "by": "执行者",
    "cached": "命中缓存",
    "freed": "释放",
    "input cost": "输入费用",
    "items": "项数",
    "kind": "类型",
    "mean context": "平均上下文",
    "messages": "消息数",
    "missed": "未命中",
    "modified": "修改时间",
    "operation": "操作",
    "peak": "峰值",
    "re-reads": "重读次数",
    "ref": "引用",
    "session": "会话",
    "shakes": "收起次数",
    "source": "来源",
    "status": "状态",
    "time": "时间",
    "title": "标题",
    "tokens": "token",
    "turn": "轮次",
    "why": "原因",
    "workspace": "工作区",
}


def escape(text: str) -> str:
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def headings_in(language: Language, *headings: str) -> list[str]:
    return [language.pick(heading, _IN_CHINESE.get(heading, heading)) for heading in headings]


def table(headings: Sequence[str], rows: Iterable[Sequence[str | int]]) -> str:
    """Plain columns that never wrap or cut an id. Numbers align to the right.

    On 2,000 rows, `tabulate` takes twice as long as this, and a `rich` table over forty times.
    """
    body = list(rows)
    numeric = [any(isinstance(row[column], int) for row in body) for column in range(len(headings))]
    lines = [[_cell(value) for value in row] for row in (headings, *body)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    text = []
    for line in lines:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        cells = zip(line, gaps, numeric, strict=True)
        text.append("  ".join(gap + cell if right else cell + gap for cell, gap, right in cells).rstrip())
    return "\n".join(text)


def local_time(epoch_ms: int) -> str:
    try:
        return f"{datetime.fromtimestamp(epoch_ms / 1000):%Y-%m-%d %H:%M}"
    except OverflowError, OSError, ValueError:
        return str(epoch_ms)


def _cell(value: str | int) -> str:
    return f"{value:,}" if isinstance(value, int) else escape(value).replace("\n", "\\n").replace("\t", " ")
