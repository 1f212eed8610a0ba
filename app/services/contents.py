"""The context as the model gets it."""

from enum import StrEnum

from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.base.text import one_line
from dsh_ebb.domain.conversation.calls import failure_of
from dsh_ebb.domain.conversation.nodes import Attachment, Node, Origin, PartKind, Role
from dsh_ebb.domain.recall.reading import source_of
from dsh_ebb.services.session import OpenSession

_LONGEST_NAME = 120


class MessageKind(StrEnum):
    SYSTEM = "system"
    PROMPT = "prompt"
    ASSISTANT = "assistant"
    RESULT = "result"
    SHORTENED = "shortened-result"
    """It was rewritten and keeps part of its output, as when DSH's pruner cuts it."""
    PLACEHOLDER = "placeholder"
    EXCERPT = "excerpt"
    RESTORED = "restored-history"
    """It quotes what an excerpt stood for."""
    SUMMARY = "summary"
    REPORT = "report"
    NOTICE = "notice"
    INJECTED = "injected"
    """Anything else that DSH or a plugin added, such as instructions or a skill."""


_KIND_OF_ORIGIN = {
    Origin.PROMPT: MessageKind.PROMPT,
    Origin.EXCERPT: MessageKind.EXCERPT,
    Origin.CALL_NOTE: MessageKind.EXCERPT,
    Origin.RESTORED: MessageKind.RESTORED,
    Origin.SUMMARY: MessageKind.SUMMARY,
    Origin.REPORT: MessageKind.REPORT,
    Origin.NOTICE: MessageKind.NOTICE,
}


class Text(Frozen):
    """Words, reasoning, or the arguments of a call to `tool`, exactly as logged."""

    kind: PartKind
    text: str
    tool: str | None = None


class Attached(Frozen):
    """Content that is not text, such as an `image` or a `file`."""

    kind: str
    name: str
    offloaded: bool = False
    """DSH no longer sends the image itself."""


class Message(Frozen):
    seq: int
    role: Role
    kind: MessageKind
    source: str
    first_turn: int
    turn: int
    """For a summary, the last turn that it covers."""
    tokens: int
    failed: bool
    content: list[Text | Attached]


class Context(Frozen):
    """`tokens` is the usage by DSH's meter, and the three figures after it add up to it."""

    session: str
    tokens: int
    host_tokens: int
    tool_tokens: int
    unestimated_tokens: int
    messages: list[Message]


def context(session: OpenSession) -> Context:
    state = session.state
    return Context(
        session=session.replay.header.id,
        tokens=state.used,
        host_tokens=state.surface.tokens,
        tool_tokens=state.meter.tool_tokens,
        unestimated_tokens=state.meter.unestimated,
        messages=[message_of(node, state.surface.workspace) for node in state.surface if is_sent(node)],
    )


def kind_of(node: Node) -> MessageKind:
    match node.role:
        case Role.USER:
            return _KIND_OF_ORIGIN.get(node.origin, MessageKind.INJECTED)
        case Role.ASSISTANT:
            return MessageKind.ASSISTANT
        case Role.TOOL if node.is_placeholder:
            return MessageKind.PLACEHOLDER
        case Role.TOOL:
            return MessageKind.SHORTENED if node.digest != node.original.digest else MessageKind.RESULT
        case _:
            return MessageKind.SYSTEM


def attached(attachment: Attachment) -> Attached:
    kind = one_line(attachment.kind, _LONGEST_NAME)
    return Attached(kind=kind, name=attachment.name, offloaded=attachment.is_offloaded)


def is_sent(node: Node) -> bool:
    """DSH drops a message with nothing in it, unless it answers a call."""
    return node.role is Role.TOOL or bool(node.attachments) or any(p.length or p.tool for p in node.parts)


def message_of(node: Node, workspace: str) -> Message:
    content: dict[int, Text | Attached] = {
        part.block: Text(kind=part.kind, text=part.text, tool=part.tool or None) for part in node.parts
    }
    content |= {attachment.block: attached(attachment) for attachment in node.attachments}
    kind = kind_of(node)
    return Message(
        seq=node.seq,
        role=node.role,
        kind=kind,
        source=source_of(node, None, workspace),
        first_turn=node.coverage.first_turn if node.coverage else node.turn,
        turn=node.turn,
        tokens=node.tokens,
        failed=node.role is Role.TOOL and bool(failure_of(node)),
        content=[content[block] for block in sorted(content)],
    )
