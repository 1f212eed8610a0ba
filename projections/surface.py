"""Folds messages into nodes on the surface."""

from dsh_ebb.domain.calls import coverage_of, nested_use
from dsh_ebb.domain.errors import UnreadableLogError
from dsh_ebb.domain.inbox import STATUS_ID_PREFIX
from dsh_ebb.domain.log import sources
from dsh_ebb.domain.log.events import (
    CallBlock,
    ImagesOffloaded,
    Message,
    MessageLogged,
    NestedToolSettled,
    RecordLogged,
    Replace,
    Role,
    TextBlock,
)
from dsh_ebb.domain.log.nodes import Node, Part
from dsh_ebb.domain.log.prices import (
    CALL_SIZE,
    FRAMING,
    IMAGE_SIZE,
    attachment_tokens,
    json_length,
    quarter,
    size_of_utf8,
    text_tokens,
    utf16_length,
)
from dsh_ebb.domain.log.surface import Surface
from dsh_ebb.domain.shake.placeholders import refs_in_rewrite
from dsh_ebb.domain.text import encode


class SurfaceFold:
    def __init__(self, surface: Surface) -> None:
        self._surface = surface
        # Call ids are unique only within a message, so each is forgotten once answered.
        self._unanswered: dict[str, tuple[Node, Part]] = {}
        self._first_prompt: Node | None = None
        self.is_subagent = False
        self._notice_ids: set[str] = set()

    def add(self, event: MessageLogged, turn: int) -> Node:
        node = node_of(event, turn)
        if ends := event.replaces:
            self._absorb(node, event, ends)
        elif node.role is Role.TOOL:
            if pair := self._unanswered.pop(event.message.tool_call_id, None):
                node.caller, node.call = pair
                node.caller.results.append(node)
        elif node.role is Role.ASSISTANT:
            for part in node.parts:
                if isinstance(block := event.message.content[part.block], CallBlock):
                    self._unanswered[block.id] = node, part
        elif node.role is Role.USER:
            self._identify(node, event.message)
        self._surface.place(node)
        return node

    def expect_notice(self, record: RecordLogged) -> None:
        if isinstance(record.data, dict):
            self._notice_ids.add(str(record.data.get("id")))

    def settle_nested(self, event: NestedToolSettled) -> None:
        if pair := self._unanswered.get(event.root_call_id):
            call, use = pair[1], nested_use(event)
            if use not in call.nested:
                call.nested += (use,)

    def offload_images(self, event: ImagesOffloaded) -> None:
        """A rewritten result must carry the mark over, or its images would return to the request."""
        for target in event.targets:
            if node := self._surface.logged.get(target.seq):
                for position, block in enumerate(node.images):
                    if position in target.image_indexes:
                        node.attachments[block] = node.attachments[block] | {"offloaded": True}

    def _identify(self, node: Node, message: Message) -> None:
        """Say what a user-role message is. Many of them do not come from the user."""
        kind = node.source_kind
        node.is_notice = node.message_id in self._notice_ids or node.message_id.startswith(STATUS_ID_PREFIX)
        node.sender = str(message.source.get("senderSessionId", ""))
        self.is_subagent |= kind == sources.AGENT_MESSAGE and self._first_prompt is None
        node.is_prompt = kind in sources.PROMPTS or (kind == sources.AGENT_MESSAGE and self.is_subagent)
        if node.is_prompt:
            self._first_prompt = self._first_prompt or node
        # Instructions from a subfolder return only when a file there is touched.
        elif kind in sources.STANDING and (kind != sources.INSTRUCTIONS or message.source.get("baseline")):
            self._surface.standing.get(kind, node).comes_back = False
            self._surface.standing[kind], node.comes_back = node, True

    def _absorb(self, node: Node, event: MessageLogged, ends: Replace) -> None:
        node.absorbed = self._surface.span(ends.start_seq, ends.end_seq)
        if not node.absorbed:
            raise UnreadableLogError(
                f"event {event.seq} replaces messages that are not in the context, "
                "so DSH cannot open this log either; restore it from a backup"
            )
        old = node.absorbed[-1]
        node.turn = old.turn
        if node.role is Role.TOOL:
            node.first_logged, node.caller, node.call = old.original, old.caller, old.call
            node.is_placeholder = old.is_placeholder or bool(refs_in_rewrite(event.message))
        else:
            node.coverage = coverage_of(node.absorbed)


def node_of(event: MessageLogged, turn: int) -> Node:
    """A message with both its prices, not yet linked to anything."""
    message = event.message
    message_id, kind = message.id, message.source_kind
    parts, attachments, tokens, size = [], {}, FRAMING, 0
    for index, block in enumerate(message.content):
        if isinstance(block, TextBlock):
            text, tool = block.text, ""
        elif isinstance(block, CallBlock):
            text, tool = block.arguments, block.name
            tokens += text_tokens(tool)
            size += CALL_SIZE
        else:
            attachments[index] = block
            price = attachment_tokens(block)
            tokens += price
            size += IMAGE_SIZE if block.get("type") == "image" else price
            continue
        part = Part(message_id, index, block.type, encode(text), len(text), text_tokens(text), tool)
        parts.append(part)
        tokens += part.tokens + FRAMING
        size += size_of_utf8(part.data)
    node = Node(
        event.seq, message.role, message_id, kind, turn, parts, attachments, tokens, size, message.is_error
    )
    if not message.content and message.role not in (Role.USER, Role.TOOL):
        node.tokens = 0
    elif message.role is Role.SYSTEM:
        units = sum(utf16_length(part.text) for part in parts) + sum(map(json_length, attachments.values()))
        node.tokens = quarter(units) + FRAMING
    elif kind == sources.SKILL_INVOCATION:
        node.skill = str(message.source.get("name", ""))
    return node
