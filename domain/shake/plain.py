"""A plain shake: large tool results, and large code or XML blocks in answers, become placeholders.

History that the user restored becomes its excerpt again.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from dsh_ebb.domain.conversation.calls import SHAKE_READ, describe_call, describe_ending
from dsh_ebb.domain.conversation.edits import ReplaceSpan, RewriteResult
from dsh_ebb.domain.conversation.markers import placeholder
from dsh_ebb.domain.conversation.nodes import Node, Origin, Part, PartKind, Role
from dsh_ebb.domain.conversation.regions import Region, intact
from dsh_ebb.domain.conversation.stand_ins import excerpt_under
from dsh_ebb.domain.conversation.surface import Surface
from dsh_ebb.domain.conversation.tokens import message_tokens, text_tokens
from dsh_ebb.domain.shake.plans import Cut, Policy
from dsh_ebb.domain.shake.protections import Protections
from dsh_ebb.domain.shake.scanner import scan

_SPENT_NOTICE = "A notice from dsh-ebb stood here. It no longer applies."


def select(surface: Surface, policy: Policy, protected: Protections) -> list[Cut]:
    cuts = surface.index(cut_of, policy.tool_text_min_tokens, policy.assistant_block_min_tokens)
    return [cut for node, cut in cuts.items() if node not in protected]


def spent_notices(surface: Surface) -> list[Cut]:
    """Cuts for our own reminders that the model has answered. Left in place, they read as orders."""
    unseen = set(surface.unseen)
    return [cut for notice, cut in surface.index(_cut_of_notice).items() if notice not in unseen]


def recheck(surface: Surface, frozen: Iterable[Region], protected: Protections) -> list[Cut]:
    """Cuts for the frozen regions that are still on the surface, unchanged and unprotected."""
    by_message = defaultdict(list)
    for region in frozen:
        by_message[region.message].append(region)
    cuts = []
    for message_id, regions in by_message.items():
        node = surface.by_id.get(message_id)
        if (
            node
            and node not in protected
            and (node.origin in (Origin.NOTICE, Origin.RESTORED) or qualifies(node))
        ):
            cuts.append(_cut(node, [region for region, _ in intact(regions, node)]))
    return list(filter(None, cuts))


def cut_of(node: Node, least_result: int, least_block: int) -> Cut | None:
    """What a plain shake would make of a message, if nothing protected it."""
    if node.origin is Origin.RESTORED:
        return _cut(node, list(map(Region.whole, node.parts)))
    if node.role is not Role.TOOL:
        return _cut(node, large_blocks(node, least_block))
    if node.tokens < least_result or sum(p.tokens for p in node.parts) < least_result or not qualifies(node):
        return None
    return _cut(node, [Region.whole(part) for part in node.parts if part.length])


def large_blocks(answer: Node, least: int) -> list[Region]:
    if answer.tokens < least or not qualifies(answer):
        return []
    return [
        Region.within(part, text, start, end)
        for part, text in ((part, part.text) for part in answer.parts)
        for start, end in scan(text)
        if text_tokens(text[start:end]) >= least
    ]


def without_blocks(part: Part, regions: Sequence[Region]) -> str:
    text, pieces, done = part.text, list[str](), 0
    for region in regions:
        if region.block == part.block:
            what = "XML block" if text[region.start] == "<" else "code block"
            pieces += text[done : region.start], placeholder(what, region.end - region.start, region.ref)
            done = region.end
    return "".join(pieces) + text[done:]


def qualifies(node: Node) -> bool:
    if any(part.kind is not PartKind.TEXT for part in node.parts):
        return False
    if node.role is Role.TOOL:
        return node.tool not in ("", SHAKE_READ) and not node.is_error and not node.is_placeholder
    return node.role is Role.ASSISTANT and not node.attachments


def _cut_of_notice(node: Node) -> Cut | None:
    return _cut(node, list(map(Region.whole, node.parts))) if node.origin is Origin.NOTICE else None


def _cut(node: Node, regions: list[Region]) -> Cut | None:
    """A message changes only if that saves both tokens and characters."""
    if not regions:
        return None
    if node.call:
        texts = _placeholders(node, node.call)
        freed = sum(part.tokens - text_tokens(texts[part.block]) for part in node.parts)
        cut = Cut([node], RewriteResult(node, texts), freed, regions)
    elif node.origin is Origin.RESTORED:
        text = excerpt_under(node).words
        cut = Cut(
            [node], ReplaceSpan([node], text, Origin.EXCERPT), node.tokens - message_tokens(text), regions
        )
    else:
        kept = (without_blocks(part, regions) for part in node.parts)
        body = _SPENT_NOTICE if node.origin is Origin.NOTICE else "\n".join(kept)
        cut = Cut.excerpt([node], body, regions)
    return cut if cut.freed > 0 and 0 < cut.edit.length < node.length else None


def _placeholders(result: Node, call: Part) -> dict[int, str]:
    """By block. Each points at the output as first logged, even if DSH has pruned it since."""
    what = f"output of {describe_call(call)}{describe_ending(result)}"
    lines = [placeholder(what, part.length, part.ref) for part in result.original.parts if part.length]
    filled = [part.block for part in result.parts if part.length]
    # Pruning may have merged blocks, so the last one takes all the lines that are left.
    texts = dict(zip(filled, [*lines[: len(filled) - 1], "\n".join(lines[len(filled) - 1 :])], strict=False))
    return {part.block: texts.get(part.block, "") for part in result.parts}
