"""The one line that stands where a text was."""

import re

from dsh_ebb.domain.calls import describe_call, describe_ending
from dsh_ebb.domain.history import read_hint
from dsh_ebb.domain.log.digests import ref_of
from dsh_ebb.domain.log.events import Message, TextBlock
from dsh_ebb.domain.log.nodes import Node, Part
from dsh_ebb.domain.shake.orders import Region

_PLACEHOLDER = re.compile(r'\[Removed .*shake_read ref="(shake:[12]:[^"]+)"\]')


def for_outputs(result: Node) -> list[str]:
    """One for each text, pointing at the output as first logged, even if the host has pruned it since."""
    source = describe_call(result.call) + describe_ending(result) if result.call else ""
    texts = [part for part in result.original.parts if part.length]
    return [f"[Removed output of {source}, {part.length} chars; {read_hint(part.ref)}]" for part in texts]


def with_regions_removed(part: Part, regions: list[Region]) -> str:
    text, pieces, done = part.text, list[str](), 0
    for region in regions:
        if region.block == part.block:
            kind = "XML" if text[region.start] == "<" else "code"
            size, hint = region.end - region.start, read_hint(ref_of(region.digest))
            pieces += text[done : region.start], f"[Removed {kind} block, {size} chars; {hint}]"
            done = region.end
    return "".join(pieces) + text[done:]


def refs_in_rewrite(message: Message) -> list[str]:
    """The refs of a *replacing* result that holds only placeholders, ours or dsh-shake's.

    The host allows such an event no field of our own, so its text is all there is to go by.
    """
    blocks = [block.text for block in message.content if isinstance(block, TextBlock) and block.text]
    matches = [_PLACEHOLDER.fullmatch(line) for text in blocks for line in text.split("\n")]
    return [match[1] for match in matches if match] if all(matches) else []
