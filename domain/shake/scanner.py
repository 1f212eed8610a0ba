"""Finds the closed code fences and XML blocks in one text block.

A regular expression skips to the lines that might matter, and each of those is read once. When in doubt
the scanner finds nothing: a missed block costs tokens, but a wrong one takes prose out of the context.
"""

import re
from collections import Counter
from dataclasses import dataclass, field

Span = tuple[int, int]

_NAME = r"[^\W\d][\w.:-]*+"
_SPACE = r"[^\S\n]"
# The regex engine keeps a stack entry for each list marker or attribute, so their number is bounded.
_MAX_PARTS = 256
_LANDMARK = re.compile(r"```|~~~|<[!/\w]")

# If more backticks follow on the same line, it is inline code and not a fence.
_FENCE_OPENER = re.compile(
    rf"(?P<margin>(?>(?:[\s>]++|[-+*]\s|[0-9]++[.)]\s){{,{_MAX_PARTS}}}))"
    r"(?P<run>`{3,}+(?!.*`)|~{3,}+)"
)
_FENCE_CLOSER = re.compile(rf"\n{_SPACE}*+(?P<run>`{{3,}}+|~{{3,}}+){_SPACE}*+$", re.MULTILINE)
_QUOTED_LINE = re.compile(rf"\n(?P<margin>(?>(?:{_SPACE}*+>){{,{_MAX_PARTS}}}))(?P<rest>.*)")

_TAG_START = re.compile(rf"\s*+<(?P<name>{_NAME})(?![^\s>])")
_OPENING_TAG = re.compile(rf"""<{_NAME}(?>(?:[^>"']++|"[^"]*+"|'[^']*+'|["']){{,{_MAX_PARTS}}})(?<!/)>\s*+""")
_CLOSING_TAG = re.compile(rf"(?P<indent>\s*+)</(?P<name>{_NAME})\s*+>\s*+")
_HTML_VOID_TAGS = ("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source")

# A "literal" is a comment or a CDATA section. Tags and fences inside one do not count.
_LITERAL_CLOSERS = {"<!--": "-->", "<![CDATA[": "]]>"}
_LITERAL_OPENER = re.compile(r"(?<!`)(?:<!--|<!\[CDATA\[)")
_LITERAL_EDGES = {
    opener: re.compile(f"{re.escape(opener)}|{re.escape(closer)}")
    for opener, closer in _LITERAL_CLOSERS.items()
}
_END_OF_PROSE = re.compile(rf"{_SPACE}*+(?:<|$)", re.MULTILINE)


def scan(text: str) -> list[Span]:
    """The blocks as sorted, disjoint, half-open ranges of code points.

    Each covers whole lines, without the last line feed. Fences inside an XML block are not listed apart.
    """
    return _Scanner(text).scan()


@dataclass
class _Element:
    """An outermost XML element that has not closed yet."""

    start: int
    open_tags: list[str]
    # Children that are indented or share their line with text. They may close, but need not.
    loose_tags: Counter[str] = field(default_factory=Counter)
    # Its tags cross, or a comment in it shares a line with text. It is then not reported as a block.
    spoiled: bool = False

    def close(self, name: str, *, indented: bool) -> None:
        is_innermost = name == self.open_tags[-1]
        if self.loose_tags[name] and (indented or not is_innermost):
            self.loose_tags[name] -= 1
        elif is_innermost:
            self.open_tags.pop()
        else:
            self.spoiled = True


class _Scanner:
    """Each `_read` method takes the bounds of a line and returns the position to go on from."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._spans: list[Span] = []
        self._element: _Element | None = None
        self._void_tags: dict[str, bool] = {}

    def scan(self) -> list[Span]:
        position = 0
        while landmark := _LANDMARK.search(self._text, position):
            start = self._text.rfind("\n", 0, landmark.start()) + 1
            position = self._read_line(start, self._line_end(landmark.end()))
        return self._spans

    def _line_end(self, position: int) -> int:
        end = self._text.find("\n", position)
        return len(self._text) if end < 0 else end

    def _read_line(self, start: int, end: int) -> int:
        line = self._text[start:end]
        if fence := _FENCE_OPENER.match(line):
            if depth := fence["margin"].count(">"):
                return self._read_quoted_fence(start, end, fence["run"], depth)
            return self._read_fence(start, end, fence["run"])
        if "<!" in line and (resume := self._read_literals(start, end)):
            return resume
        if tag := _CLOSING_TAG.fullmatch(line):
            self._close_tag(tag["name"], end, indented=bool(tag["indent"]))
        elif tag := _TAG_START.match(line):
            self._open_tag(tag["name"], line, start)
        return end

    def _read_fence(self, start: int, end: int, run: str) -> int:
        for closer in _FENCE_CLOSER.finditer(self._text, end):
            if closer["run"].startswith(run):
                self._spans.append((start, closer.end()))
                return closer.end()
        return len(self._text)

    def _read_quoted_fence(self, start: int, end: int, run: str, depth: int) -> int:
        """A fence in a block quote must close before the quote ends."""
        while (line := _QUOTED_LINE.match(self._text, end)) and line["margin"].count(">") >= depth:
            end = line.end()
            rest = line["rest"].strip()
            if line["margin"].count(">") == depth and rest.startswith(run) and not rest.strip(run[0]):
                self._spans.append((start, end))
                break
        return end

    def _read_literals(self, start: int, end: int) -> int | None:
        """Skip the comments and CDATA sections that start on this line, or return None if none does."""
        text = self._text
        found = False
        beside_text = False
        position = start
        while opener := _LITERAL_OPENER.search(text, position, end):
            beside_text = beside_text or bool(text[position : opener.start()].strip())
            position = self._mid_line_literal_end(opener, end) if beside_text else self._literal_end(opener)
            found = found or position > opener.end()
            if position > end:
                end = self._line_end(position)
        if not found:
            return None
        if self._element and (beside_text or text[position:end].strip()):
            self._element.spoiled = True
        return end

    def _literal_end(self, opener: re.Match[str]) -> int:
        """The end of a literal that starts its line. If it never closes, that is the end of the text."""
        closer = _LITERAL_CLOSERS[opener[0]]
        found = self._text.find(closer, opener.end())
        return len(self._text) if found < 0 else found + len(closer)

    def _mid_line_literal_end(self, opener: re.Match[str], line_end: int) -> int:
        """The end of a literal that follows other text. If it never closes, it was only prose about one."""
        text = self._text
        edge = _LITERAL_EDGES[opener[0]].search(text, opener.end())
        if edge is None or edge[0] == opener[0]:
            return opener.end()
        # In the middle of a later line, `-->` is more likely an arrow.
        closes = (
            edge.end() <= line_end or text[edge.start() - 1] == "\n" or _END_OF_PROSE.match(text, edge.end())
        )
        return edge.end() if closes else opener.end()

    def _open_tag(self, name: str, line: str, start: int) -> None:
        if _OPENING_TAG.fullmatch(line) and not self._is_void(name):
            if self._element:
                self._element.open_tags.append(name)
            else:
                self._element = _Element(start, [name])
        elif self._element and f"</{name}>" not in line and not line.rstrip().endswith("/>"):
            self._element.loose_tags[name] += 1

    def _close_tag(self, name: str, end: int, *, indented: bool) -> None:
        if (element := self._element) is None:
            return
        element.close(name, indented=indented)
        if element.open_tags:
            return
        self._element = None
        if not element.spoiled:
            while self._spans and self._spans[-1][0] > element.start:
                self._spans.pop()
            self._spans.append((element.start, end))

    def _is_void(self, name: str) -> bool:
        """`<br>` never closes in HTML, but XML may use a name such as `input` for an ordinary element."""
        if name not in self._void_tags:
            self._void_tags[name] = name in _HTML_VOID_TAGS and f"</{name}>" not in self._text
        return self._void_tags[name]
