"""What a context is made of, in the host's tokens."""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum

from dsh_ebb.domain.log import sources
from dsh_ebb.domain.log.events import Role
from dsh_ebb.domain.log.nodes import Node
from dsh_ebb.domain.log.prices import FRAMING
from dsh_ebb.domain.pressure import Pressure


class Content(StrEnum):
    TOOLS = "tools"
    SYSTEM = "system"
    L3 = "l3"
    L2 = "l2"
    L1 = "l1"
    EXCERPTS = "excerpts"
    USER = "user"
    ANSWERS = "answers"
    ARGUMENTS = "arguments"
    REASONING = "reasoning"
    RESULTS = "results"
    UNESTIMATED = "unestimated"
    """What the provider counted beyond DSH's estimate of the rest."""


_OF_PART = {"text": Content.ANSWERS, "reasoning": Content.REASONING, "tool-call": Content.ARGUMENTS}


def composition(nodes: Iterable[Node]) -> Counter[Content]:
    """The figures add up to the nodes' tokens exactly."""
    tokens: Counter[Content] = Counter()
    for node in nodes:
        rest = node.tokens
        if node.role is Role.ASSISTANT:
            for part in node.parts:
                tokens[_OF_PART[part.kind]] += part.tokens + FRAMING
                rest -= part.tokens + FRAMING
        tokens[_main_content(node)] += rest
    return tokens


def beside_messages(pressure: Pressure) -> Counter[Content]:
    """The rest of what DSH's meter counts. With the messages' composition, it adds up to the usage."""
    return Counter({Content.TOOLS: pressure.tool_tokens, Content.UNESTIMATED: pressure.underestimate})


def _main_content(node: Node) -> Content:
    if node.role is Role.TOOL:
        return Content.RESULTS
    if node.role is Role.ASSISTANT:
        return _OF_PART[node.parts[-1].kind] if node.parts else Content.ANSWERS
    if node.heading:
        return Content(f"l{node.heading.tier}")
    if node.source_kind in sources.STAND_INS:
        return Content.EXCERPTS
    return Content.USER if node.is_prompt else Content.SYSTEM
