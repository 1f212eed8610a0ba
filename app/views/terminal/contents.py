"""What `show` and `removed` print."""

from collections import defaultdict
from collections.abc import Iterator

from dsh_ebb.domain.conversation.composition import Content
from dsh_ebb.domain.conversation.nodes import PartKind
from dsh_ebb.services.contents import Attached, Context, Message, MessageKind, Text
from dsh_ebb.services.removals import Operation, Removed, RemovedItem
from dsh_ebb.views.contents import content_name
from dsh_ebb.views.terminal.layout import local_time, table

_INDENT = "    "
"""Conversation text is indented, so none of it can pass for a heading or a label."""
_MESSAGE_NAMES = {
    MessageKind.SYSTEM: "system message",
    MessageKind.PROMPT: "user",
    MessageKind.ASSISTANT: "assistant",
    MessageKind.RESULT: "result of {source}",
    MessageKind.SHORTENED: "shortened result of {source}",
    MessageKind.PLACEHOLDER: "placeholder for {source}",
    MessageKind.EXCERPT: "excerpt",
    MessageKind.RESTORED: "restored history",
    MessageKind.SUMMARY: "{source}",
    MessageKind.REPORT: "report from a subagent",
    MessageKind.NOTICE: "notice from dsh-ebb",
    MessageKind.INJECTED: "added by DSH or a plugin: {source}",
}


def context_sections(context: Context) -> Iterator[str]:
    """One message at a time, since a context can run to many megabytes."""
    for message in context.messages:
        yield "\n".join([_heading(message), *_body(message), ""])
    shares = {
        "messages": context.host_tokens,
        content_name(Content.TOOLS): context.tool_tokens,
        content_name(Content.UNESTIMATED): context.unestimated_tokens,
    }
    split = ", ".join(f"{name} {tokens:,}" for name, tokens in shares.items() if tokens)
    totals = f"Messages: {len(context.messages):,}, tokens: {context.tokens:,}"
    yield f"{totals} ({split})" if split else totals


def _heading(message: Message) -> str:
    turns = "-".join(f"T{turn}" for turn in dict.fromkeys((message.first_turn, message.turn)))
    name = _MESSAGE_NAMES[message.kind].format(source=message.source)
    return f"== {turns} | {name}{' (failed)' if message.failed else ''} | {message.tokens:,} tokens"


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


def removed_text(removed: Removed) -> str:
    """The items, and below them the operations that they name by number."""
    if not removed.items:
        return "Nothing has left the context."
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
    sections = [table(("ref", "turn", "tokens", "operation", "kind", "source"), items)]
    if operations:
        sections.append(table(("operation", "by", "time", "items", "tokens", "id"), operations))
    totals = f"Items: {len(removed.items):,}, tokens: {removed.tokens:,}"
    return "\n\n".join([*sections, f"{totals}. To read one: dsh-ebb read SESSION REF"])


def _item_row(item: RemovedItem, operation: str) -> tuple[str | int, ...]:
    source = f'"{item.opening}"' if item.opening else item.source
    if item.still_quoted:
        source = f"(still in an excerpt) {source}"
    return item.ref or "(not text)", f"T{item.turn}", item.tokens, operation, item.kind, source
