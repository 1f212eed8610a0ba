"""HTML and SVG in which every plain string is escaped, so that no text can become markup."""

from collections.abc import Iterable, Sequence
from html import escape

from dsh_ebb.domain.base.text import well_formed


class Markup(str):
    """Already escaped. Any operation on it gives a plain `str` again."""


def tag(name: str, /, *children: str, **attributes: str | float) -> Markup:
    """`name` may carry classes, as in `td.number`."""
    name, *classes = name.split(".")
    if classes:
        attributes["class"] = " ".join(classes)
    pairs = "".join(f' {key}="{_attribute(value)}"' for key, value in attributes.items())
    inner = "".join(child if isinstance(child, Markup) else escape(well_formed(child)) for child in children)
    return Markup(f"<{name}{pairs}>" if name == "meta" else f"<{name}{pairs}>{inner}</{name}>")


def table(kind: str, headings: Sequence[str], rows: Iterable[Markup]) -> Markup:
    head = tag("thead", tag("tr", *(tag("th", heading) for heading in headings)))
    return tag("div.scrolls", tag(f"table.{kind}", head, tag("tbody", *rows)))


def row(*cells: str | int, **attributes: str) -> Markup:
    return tag("tr", *(tag("td", f"{c:,}" if isinstance(c, int) else c) for c in cells), **attributes)


def _attribute(value: str | float) -> str:
    return escape(value) if isinstance(value, str) else f"{round(value, 1):g}"
