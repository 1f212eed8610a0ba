"""A plain shake: large tool results, and large code or XML blocks in text-only answers."""

from collections import defaultdict
from collections.abc import Iterable

from dsh_ebb.domain.log.events import Role
from dsh_ebb.domain.log.nodes import Node
from dsh_ebb.domain.log.prices import text_tokens
from dsh_ebb.domain.log.surface import Surface
from dsh_ebb.domain.log.writes import text_block
from dsh_ebb.domain.model import Json
from dsh_ebb.domain.shake import placeholders
from dsh_ebb.domain.shake.cuts import Cut
from dsh_ebb.domain.shake.orders import Policy, Region
from dsh_ebb.domain.shake.protections import Protections
from dsh_ebb.domain.shake.scanner import scan
from dsh_ebb.domain.tools import SHAKE_READ


def plan(surface: Surface, policy: Policy) -> list[Cut]:
    protections = Protections(surface, policy)
    return cuts_of((node for node in surface if not protections.of(node)), policy)


def cuts_of(nodes: Iterable[Node], policy: Policy) -> list[Cut]:
    chosen = ((node, regions_of(node, policy)) for node in nodes)
    return [cut for node, regions in chosen if regions and (cut := _cut(node, regions))]


def spent_notices(surface: Surface) -> list[Cut]:
    """Cuts for our own reminders that the model has answered. Left in place, they read as orders."""
    unseen = set(surface.unseen)
    notices = (node for node in surface if node.is_notice and node not in unseen)
    wholes = ((node, [Region.of(part, 0, part.length) for part in node.parts]) for node in notices)
    return [cut for node, regions in wholes if (cut := _cut(node, regions))]


def recheck(surface: Surface, policy: Policy, frozen: Iterable[Region]) -> list[Cut]:
    """The frozen regions whose message is still on the surface, unchanged and unprotected."""
    by_message = defaultdict(list)
    for region in frozen:
        by_message[region.message].append(region)
    protections = Protections(surface, policy)
    cuts = []
    for node in surface:
        if (
            node.message_id in by_message
            and (node.is_notice or _qualifies(node))
            and not protections.of(node)
        ):
            regions = [region for region in by_message[node.message_id] if region.part_in(node)]
            if regions and (cut := _cut(node, regions)):
                cuts.append(cut)
    return cuts


def regions_of(node: Node, policy: Policy) -> list[Region]:
    least = policy.tool_text_min_tokens if node.role is Role.TOOL else policy.assistant_block_min_tokens
    if node.tokens < least or not _qualifies(node):
        return []
    if node.role is Role.TOOL:
        large = sum(part.tokens for part in node.parts) >= least
        return [Region.of(part, 0, part.length) for part in node.parts if large and part.length]
    return [
        Region.of(part, start, end)
        for part, text in ((part, part.text) for part in node.parts)
        for start, end in scan(text)
        if text_tokens(text[start:end]) >= least
    ]


def _qualifies(node: Node) -> bool:
    if any(part.kind != "text" for part in node.parts):
        return False
    if node.role is Role.TOOL:
        return node.tool not in ("", SHAKE_READ) and not node.is_error and not node.is_placeholder
    return node.role is Role.ASSISTANT and not node.attachments


def _cut(node: Node, regions: list[Region]) -> Cut | None:
    if node.role is Role.TOOL:
        cut = Cut.of([node], _placeholders_for(node), regions)
    elif node.is_notice:
        cut = Cut.excerpt([node], "A notice from dsh-ebb stood here. It no longer applies.", regions)
    else:
        body = "\n".join(placeholders.with_regions_removed(part, regions) for part in node.parts)
        cut = Cut.excerpt([node], body, regions)
    length = sum(len(block["text"]) for block in cut.content if block.get("type") == "text")
    return cut if cut.freed > 0 and 0 < length < sum(part.length for part in node.parts) else None


def _placeholders_for(result: Node) -> list[Json]:
    lines = placeholders.for_outputs(result)
    filled = [part.block for part in result.parts if part.length]
    # Pruning may have merged blocks, so the last one takes all the lines that are left.
    texts = dict(zip(filled, [*lines[: len(filled) - 1], "\n".join(lines[len(filled) - 1 :])], strict=False))
    blocks = {part.block: text_block(texts.get(part.block, "")) for part in result.parts} | result.attachments
    return [blocks[index] for index in sorted(blocks)]
