"""A transcript as Markdown. All that comes from the log stands in a code fence or a code span."""

import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from dsh_ebb.domain.base.text import one_line
from dsh_ebb.domain.base.times import iso_time
from dsh_ebb.domain.conversation.nodes import PartKind
from dsh_ebb.services.contents import Attached, Message, Text
from dsh_ebb.services.transcript import Transcript
from dsh_ebb.views.language import Language
from dsh_ebb.views.terminal.contents import message_name
from dsh_ebb.views.terminal.layout import escape

_LONGEST_NAME = 300


def markdown(transcript: Transcript, language: Language) -> str:
    text = "\n\n".join(_blocks(transcript, language)) + "\n"
    return text.encode(errors="backslashreplace").decode()  # UTF-8 has no form for a lone surrogate.


def export_written(output: Path, language: Language) -> str:
    return language.pick(
        f"Wrote {output}. It holds conversation text; read it before you share it.",
        f"已写入 {output}。其中含有对话内容，分享前请先查看。",
    )


def _blocks(transcript: Transcript, language: Language) -> Iterator[str]:
    say, gaps, turn = language.pick, deque(transcript.lost_events), 0
    yield f"# {say('Session', '会话')} {_span(transcript.session)}"
    yield "\n".join(f"- {fact}" for fact in _facts(transcript, language))
    for message in transcript.messages:
        while gaps and gaps[0][0] < message.seq:
            yield _gap(*gaps.popleft(), language)
        if message.turn > turn:
            turn = message.turn
            yield say(f"## Turn {turn}", f"## 第 {turn} 轮")
        yield from _message(message, language)
    yield from (_gap(*gap, language) for gap in gaps)
    if transcript.has_lost_end:
        yield say(
            "> The end of the log is damaged, so more may have followed.",
            "> 日志末尾已损坏，之后可能还有内容。",
        )


def _facts(transcript: Transcript, language: Language) -> Iterator[str]:
    say = language.pick
    yield say("Started: ", "开始时间：") + iso_time(transcript.created_at)
    if transcript.workspace:
        yield say("Workspace: ", "工作区：") + _span(transcript.workspace)
    if not transcript.has_reasoning:
        yield say("Reasoning is left out.", "已省略推理内容。")
    if not transcript.has_tool_output:
        yield say("Tool output is left out.", "已省略工具输出。")


def _gap(first: int, last: int, language: Language) -> str:
    seqs = f"{first}-{last}" if first < last else first
    return language.pick(
        f"> The log is damaged here. Missing: seq {seqs}.", f"> 日志在此处损坏，缺少 seq {seqs}。"
    )


def _message(message: Message, language: Language) -> Iterator[str]:
    name = message_name(message, _span(message.source), language)
    yield f"### {name[0].upper()}{name[1:]}"
    is_mixed = any(piece.kind is not PartKind.TEXT for piece in message.content)
    for piece in message.content:
        if is_mixed:
            yield _label(piece, language)
        if isinstance(piece, Text) and piece.text:
            yield _fenced(piece.text, "json" if piece.tool else "text")


def _label(piece: Text | Attached, language: Language) -> str:
    say = language.pick
    if isinstance(piece, Attached):
        return f"**{say('Attachment', '附件')}** {_span(f'{piece.kind} {piece.name}')}"
    if piece.kind is PartKind.CALL:
        return f"**{say('Call', '调用')}** {_span(piece.tool or '')}"
    return f"**{say('Reasoning', '推理') if piece.kind is PartKind.REASONING else say('Text', '正文')}**"


def _fenced(text: str, syntax: str) -> str:
    fence, lines = _delimiter(text, least=3), escape(text.replace("\r\n", "\n")).removesuffix("\n")
    return f"{fence}{syntax}\n{lines}\n{fence}"


def _span(text: str) -> str:
    line = one_line(text, _LONGEST_NAME) or "?"
    ticks = _delimiter(line, least=1)
    return f"{ticks} {line} {ticks}" if "`" in line else f"{ticks}{line}{ticks}"


def _delimiter(text: str, *, least: int) -> str:
    """Longer than any run of backticks in the text, so that nothing there can close it."""
    runs = re.findall("`" * least + "`*", text)
    return max(runs, key=len) + "`" if runs else "`" * least
