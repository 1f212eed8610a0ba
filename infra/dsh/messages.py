"""From one of DSH's messages to a node, with the tokens that DSH's meter gives it."""

import re
from contextlib import suppress

from pydantic import TypeAdapter, ValidationError

from dsh_ebb.domain.audit import Actor
from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.base.text import encode, one_line, stringify
from dsh_ebb.domain.conversation.events import MessagesReplaced
from dsh_ebb.domain.conversation.markers import PLACEHOLDER
from dsh_ebb.domain.conversation.nodes import Attachment, Heading, Node, Origin, Part, PartKind, Role
from dsh_ebb.domain.conversation.regions import Region
from dsh_ebb.domain.conversation.tokens import FRAMING, text_tokens, tokens_of_length, utf16_length
from dsh_ebb.domain.tiers.layout import tier_above
from dsh_ebb.infra.dsh import rows
from dsh_ebb.infra.dsh.originals import ORIGINS, ebbing_context

AGENT_MESSAGE = "agent-message"
_INSTRUCTIONS = "agent-instructions"
_ORIGINS = {
    **dict.fromkeys(("user", "user-question-reply", "schedule", "im"), Origin.PROMPT),
    **dict.fromkeys((AGENT_MESSAGE, "subagent-settled"), Origin.REPORT),
    **dict.fromkeys((_INSTRUCTIONS, "skill-catalog", "runtime-context"), Origin.STANDING),
    "skill-invocation": Origin.SKILL,
    "ptc-mode": Origin.PROGRAM_OUTPUT,
    rows.CHECKPOINT: Origin.SUMMARY,
    rows.EXCERPT: Origin.EXCERPT,
    rows.RESTORED: Origin.RESTORED,
    rows.CALL_NOTE: Origin.CALL_NOTE,
    **ORIGINS,
}
_NOTE_WRITERS = {rows.CALL_NOTE: Actor.MODEL, ebbing_context.CALL_NOTE: Actor.EBBING_CONTEXT}
_TEXT_KINDS = {kind.value: kind for kind in (PartKind.TEXT, PartKind.REASONING)}
_OUR_SUMMARY_ID = re.compile(rf"{rows.ID_PREFIX}.*-l(?P<source_tier>[0-3])")
_REGIONS = TypeAdapter(list[Region])
_REFS = TypeAdapter(frozenset[str])


def node_of(seq: int, message: rows.Message) -> Node:
    """The message by itself. The surface links it to others."""
    message_id, role, source = message.get("id", ""), message["role"], message["source"]
    parts, attachments, tokens = [], [], FRAMING
    for index, block in enumerate(message["content"]):
        if part := _part(message_id, index, block):
            parts.append(part)
            tokens += part.tokens + FRAMING + (text_tokens(part.tool) if part.tool else 0)
        else:
            attachments.append(_attachment(index, block))
            tokens += attachments[-1].tokens
    if role is Role.SYSTEM:
        texts = [part.text for part in parts] + [stringify(other.logged) for other in attachments]
        tokens = tokens_of_length(sum(map(utf16_length, texts))) + FRAMING
    if not message["content"] and role not in (Role.USER, Role.TOOL):
        tokens = 0
    name = message.get("toolCallId") or source.get("senderSessionId") or source.get("name", "")
    label, is_error = str(source.get("kind", "")), message.get("isError", False)
    return Node(seq, role, message_id, parts, attachments, tokens, Origin.OTHER, label, str(name), is_error)


def origin_of(source: object) -> Origin:
    if not isinstance(source, dict):
        return Origin.OTHER
    kind = str(source.get("kind"))
    # Instructions from a subfolder return only when a file there is touched.
    is_local = kind == _INSTRUCTIONS and not source.get("baseline")
    return Origin.OTHER if is_local else _ORIGINS.get(kind, Origin.OTHER)


def describe_replacement(event: MessagesReplaced, source: Json) -> None:
    """Add what only a replacing message can be: a placeholder, an excerpt, restored history or a block."""
    node = event.node
    event.actor = _NOTE_WRITERS.get(node.label, Actor.OTHER)
    if node.role is Role.TOOL:
        # DSH allows a rewritten result no field of ours, so its text is all that there is to go by.
        lines = [line for part in node.parts if part.length for line in part.text.split("\n")]
        node.is_placeholder = bool(lines) and all(map(PLACEHOLDER.fullmatch, lines))
    elif node.origin is Origin.SUMMARY:
        event.summary_id = str(source.get("compactionId"))
        node.heading = _heading(node, event.summary_id)
    elif node.label == rows.EXCERPT:
        with suppress(ValidationError):  # The whole message still reads, and `verify` reports the ref.
            event.regions = _REGIONS.validate_python(source.get("regions", []))
    elif node.origin is Origin.RESTORED:
        with suppress(ValidationError):  # Its texts then count as still removed.
            node.quotes = _REFS.validate_python(source.get("quotes", []))


def words_in(blocks: object) -> str:
    texts = (
        (block.get("text") for block in blocks if isinstance(block, dict)) if isinstance(blocks, list) else ()
    )
    return "\n".join(text for text in texts if isinstance(text, str))


def json_tokens(value: object) -> int:
    return text_tokens(stringify(value)) + FRAMING


def _part(message_id: str, index: int, block: Json) -> Part | None:
    kind, text = block.get("type"), block.get("text")
    if isinstance(text, str) and (text_kind := _TEXT_KINDS.get(str(kind))):
        return Part(message_id, index, text_kind, encode(text), len(text), text_tokens(text))
    text, tool, call_id = block.get("arguments"), block.get("name"), block.get("id")
    if kind == "tool-call" and isinstance(text, str) and isinstance(tool, str) and isinstance(call_id, str):
        return Part(
            message_id, index, PartKind.CALL, encode(text), len(text), text_tokens(text), tool, call_id
        )
    return None


def _attachment(index: int, block: Json) -> Attachment:
    kind = str(block.get("type"))
    counted = {key: value for key, value in block.items() if (kind, key) != ("image", "offloaded")}
    stored = block.get("attachment")
    facts = stored if isinstance(stored, dict) else block
    name = one_line(str(facts.get("name") or facts.get("toolName") or facts.get("mediaType") or ""), 80)
    size = f" {facts['width']}x{facts['height']}" if facts.keys() >= {"width", "height"} else ""
    return Attachment(
        block=index,
        kind=kind,
        tokens=json_tokens(counted),
        logged=block,
        is_offloaded=kind == "image" and bool(block.get("offloaded")),
        id=str(facts.get("attachmentId", "")),
        name=one_line(name + size, 100),
    )


def shown_again(image: Json) -> Json:
    """An image's block for a new message, which DSH has not offloaded."""
    return {"type": "image", "attachment": image.get("attachment")}


def _heading(summary: Node, summary_id: str) -> Heading:
    if ours := _OUR_SUMMARY_ID.fullmatch(summary_id):
        title = summary.words.partition("\n")[0].partition("〕")[2]
        return Heading(tier_above(int(ours["source_tier"])), title)
    # DSH puts its preamble in a part of its own, ahead of the summary.
    texts = [part.text for part in summary.parts[1:-1] or summary.parts]
    return ebbing_context.heading_in(summary.words) or Heading(3, one_line(" ".join(texts), 40), foreign=True)
