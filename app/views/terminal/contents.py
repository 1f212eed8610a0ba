"""What `show` and `removed` print."""

from collections import defaultdict
from collections.abc import Iterator

from dsh_ebb.domain.conversation.composition import Content
from dsh_ebb.domain.conversation.nodes import PartKind
from dsh_ebb.services.contents import Attached, Context, Message, MessageKind, Text
from dsh_ebb.services.removals import Operation, Removed, RemovedItem
from dsh_ebb.views.labels import content_name
from dsh_ebb.views.language import Language
from dsh_ebb.views.terminal.layout import headings_in, local_time, table

_INDENT = "    "
"""Conversation text is indented, so none of it can pass for a heading or a label."""
_MESSAGE_NAMES = {
    MessageKind.SYSTEM: ("system message", "系统消息"),
    MessageKind.PROMPT: ("user", "用户"),
    MessageKind.ASSISTANT: ("assistant", "助手"),
    MessageKind.RESULT: ("result of {source}", "{source} 的结果"),
    MessageKind.SHORTENED: ("shortened result of {source}", "{source} 的结果（已截短）"),
    MessageKind.PLACEHOLDER: ("placeholder for {source}", "{source} 的占位符"),
    MessageKind.EXCERPT: ("excerpt", "历史摘录"),
    MessageKind.RESTORED: ("restored history", "已恢复的历史"),
    MessageKind.SUMMARY: ("{source}", "摘要（{source}）"),
    MessageKind.REPORT: ("report from a subagent", "子智能体的报告"),
    MessageKind.NOTICE: ("notice from dsh-ebb", "dsh-ebb 的提醒"),
    MessageKind.INJECTED: ("added by DSH or a plugin: {source}", "DSH 或插件添加：{source}"),
}


def context_sections(context: Context, language: Language) -> Iterator[str]:
    """One message at a time, since a context can run to many megabytes."""
    say = language.pick
    for message in context.messages:
        yield "\n".join([_heading(message, language), *_body(message), ""])
    shares = {
        say("messages", "消息"): context.host_tokens,
        content_name(Content.TOOLS, language): context.tool_tokens,
        content_name(Content.UNESTIMATED, language): context.unestimated_tokens,
    }
    split = ", ".join(f"{name} {tokens:,}" for name, tokens in shares.items() if tokens)
    totals = say("Messages: {:,}, tokens: {:,}", "消息：{:,}，token：{:,}").format(
        len(context.messages), context.tokens
    )
    yield f"{totals} ({split})" if split else totals


def _heading(message: Message, language: Language) -> str:
    say = language.pick
    turns = "-".join(f"T{turn}" for turn in dict.fromkeys((message.first_turn, message.turn)))
    name = message_name(message, message.source, language)
    return f"== {turns} | {name} | {message.tokens:,} {say('tokens', 'token')}"


def message_name(message: Message, source: str, language: Language) -> str:
    """`source` is the message's own, in a form that is safe where the name goes."""
    name = language.pick(*_MESSAGE_NAMES[message.kind]).format(source=source)
    return name + language.pick(" (failed)", "（失败）") * message.failed


def _body(message: Message) -> Iterator[str]:
    """Words need a label only to set them apart from other content."""
    is_mixed = any(piece.kind is not PartKind.TEXT for piece in message.content)
    for piece in message.content:
        if is_mixed:
            yield f"  [{_label(piece)}]"
        if isinstance(piece, Text) and piece.text:
            yield _INDENT + piece.text.replace("\r\n", "\n").removesuffix("\n").replace("\n", "\n" + _INDENT)


def _label(piece: Text | Attached) -> str:
    if isinstance(piece, Attached):
        return f"{piece.kind} {piece.name}".rstrip() + (", no longer sent" if piece.offloaded else "")
    return f"call {' '.join(piece.tool.split())}" if piece.tool else piece.kind


def removed_text(removed: Removed, language: Language) -> str:
    """The items, and below them the operations that they name by number."""
    if not removed.items:
        return language.pick("Nothing has left the context.", "还没有内容离开上下文。")
    taken: defaultdict[Operation, list[int]] = defaultdict(list)
    for item in removed.items:
        if item.operation:
            taken[item.operation].append(item.tokens)
    oldest_first = sorted(taken, key=lambda operation: operation.seq)
    names = {operation: f"#{number} {operation.kind}" for number, operation in enumerate(oldest_first, 1)}
    items = (_item_row(item, names[item.operation] if item.operation else "DSH") for item in removed.items)
    operations = [
        (names[op], op.actor, local_time(op.time_ms), len(taken[op]), sum(taken[op]), op.id)
        for op in oldest_first
    ]
    sections = [table(headings_in(language, "ref", "turn", "tokens", "operation", "kind", "source"), items)]
    if operations:
        sections.append(
            table(headings_in(language, "operation", "by", "time", "items", "tokens", "id"), operations)
        )
    totals = language.pick(
        "Items: {:,}, tokens: {:,}. To read one: dsh-ebb read SESSION REF",
        "共 {:,} 项，{:,} token。读取原文：dsh-ebb read SESSION REF",
    ).format(len(removed.items), removed.tokens)
    return "\n\n".join([*sections, totals])


def _item_row(item: RemovedItem, operation: str) -> tuple[str | int, ...]:
    source = f'"{item.opening}"' if item.opening else item.source
    if item.still_quoted:
        source = f"(still in an excerpt) {source}"
    return item.ref or "(not text)", f"T{item.turn}", item.tokens, operation, item.kind, source
