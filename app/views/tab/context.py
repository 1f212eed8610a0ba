"""What the model sees: the context in order, one turn's messages, the largest, the pinned, and a text."""

from collections.abc import Sequence

from dsh_ebb.domain.base.text import one_line
from dsh_ebb.domain.conversation.calls import describe_call
from dsh_ebb.domain.conversation.nodes import Node, PartKind, Role, total_tokens
from dsh_ebb.domain.conversation.stand_ins import originals_of
from dsh_ebb.domain.recall.arguments import decoded_arguments
from dsh_ebb.domain.tiers.correction import ref_of_block
from dsh_ebb.services import outline, pins
from dsh_ebb.services.contents import MessageKind, kind_of
from dsh_ebb.services.outline import Turn
from dsh_ebb.services.session import OpenSession
from dsh_ebb.views.language import Language
from dsh_ebb.views.tab import offers
from dsh_ebb.views.tab.asked import Asked
from dsh_ebb.views.tab.rows import (
    PAGE_CHARACTERS,
    PAGE_ROWS,
    TITLE_CHARACTERS,
    Draft,
    Link,
    Reading,
    Row,
    Rows,
    kind_name,
    page_of,
    paged,
)

_SUMMARY_OPENING = 400
_SHAKEN = (MessageKind.EXCERPT, MessageKind.PLACEHOLDER)


def in_order(session: OpenSession, asked: Asked) -> Rows:
    entries = outline.outline(session)
    return paged(_rows(session, entries[page_of(asked)], asked.language), len(entries), asked)


def turn(session: OpenSession, asked: Asked) -> Rows:
    messages = outline.messages_of_turn(session, asked.target)
    rows = _rows(session, messages[page_of(asked)], asked.language)
    return paged([row.model_copy(update={"turns": ""}) for row in rows], len(messages), asked)


def largest(session: OpenSession, asked: Asked) -> Rows:
    messages = outline.largest(session, PAGE_ROWS)
    return paged(_rows(session, messages[page_of(asked)], asked.language), len(messages), asked)


def pinned(session: OpenSession, asked: Asked) -> Rows:
    language, items, held = asked.language, pins.pinned(session), session.state.surface.pins
    rows = [
        Row(
            key=item.target,
            turns=f"T{held[item.target].messages[0].turn}",
            title=_title(held[item.target].messages[0], session),
            tags=[language.pick("In a summary", "已写入摘要")] * item.is_summarised,
            tokens=item.tokens,
            pin=offers.unpin(item.target, language),
            is_pinned=True,
        )
        for item in items[page_of(asked)]
    ]
    hint = language.pick(
        "Nothing is pinned. Pin a turn or a message, and no shake will touch it.",
        "还没有固定任何内容。固定某一轮或某条消息后，它不会被收起。",
    )
    return paged(rows, len(items), asked, "" if items else hint)


def message(session: OpenSession, asked: Asked) -> Reading:
    node = outline.message(session, asked.target)
    if node.heading:
        draft = Draft(ref=ref_of_block(node), title=node.heading.title, text=node.heading.summary)
        return Reading(text=draft.text, next=None, draft=draft)
    text, end = _text(node, asked.language), asked.skip + PAGE_CHARACTERS
    is_shaken, target = kind_of(node) in _SHAKEN, outline.target_of(node)
    return Reading(
        text=text[asked.skip : end],
        next=end if end < len(text) else None,
        restore=offers.restore(session, target, asked.language) if is_shaken and target else None,
    )


def _rows(session: OpenSession, entries: Sequence[Node | Turn], language: Language) -> list[Row]:
    pin_of = outline.pins_by_message(session)
    rows = []
    for entry in entries:
        if isinstance(entry, Turn):
            row = _turn_row(entry, session, language)
            rows.append(offers.added_to(row, session, entry.messages, entry.name, entry.name, language))
        else:
            row, target = _message_row(entry, session, language), outline.target_of(entry)
            rows.append(offers.added_to(row, session, [entry], target, pin_of.get(entry, ""), language))
    return rows


def _turn_row(turn: Turn, session: OpenSession, language: Language) -> Row:
    is_shaken = any(kind_of(node) in _SHAKEN for node in turn.messages)
    return Row(
        key=f"{turn.name} {turn.messages[0].message_id}",
        turns=turn.name,
        title=_title(turn.prompt or turn.messages[0], session),
        tags=[language.pick("Shaken", "已收起") if is_shaken else language.pick("In full", "完整保留")],
        tokens=total_tokens(turn.messages),
        opens=Link(look="turn", target=turn.name),
    )


def _message_row(node: Node, session: OpenSession, language: Language) -> Row:
    first = node.coverage.first_turn if node.coverage else node.turn
    turns = f"T{node.turn}" if first == node.turn else f"T{first}–{node.turn}"
    return Row(
        key=node.message_id,
        turns="" if node.role is Role.SYSTEM else turns,
        title=_title(node, session),
        tags=[kind_name(kind_of(node), language)],
        tokens=node.tokens,
        opens=Link(look="message", target=node.message_id),
        passage=node.heading.summary[:_SUMMARY_OPENING] if node.heading else "",
    )


def _title(node: Node, session: OpenSession) -> str:
    """An excerpt is named after the first thing that it stands for, since its own text is mostly refs."""
    workspace, node = session.state.surface.workspace, next(originals_of([node]), node)
    if node.heading and node.heading.title:
        return one_line(node.heading.title, TITLE_CHARACTERS)
    if node.call:
        return describe_call(node.call, workspace)
    calls = (describe_call(call, workspace) for call in node.calls)
    others = (part.text for part in node.parts)
    return one_line(node.words or "; ".join(calls) or next(others, ""), TITLE_CHARACTERS)


def _text(node: Node, language: Language) -> str:
    """Plain words stand alone. Anything else comes under a line that says what it is."""
    pieces = []
    for part in node.parts:
        if part.kind is PartKind.TEXT:
            pieces.append(part.text)
        elif part.kind is PartKind.CALL:
            pieces.append(f"[{kind_name(part.kind, language)}: {part.tool}]\n{decoded_arguments(part)}")
        else:
            pieces.append(f"[{kind_name(part.kind, language)}]\n{part.text}")
    pieces += (f"[{kind_name(other.kind, language)} {other.name}]" for other in node.attachments)
    return "\n\n".join(pieces)
