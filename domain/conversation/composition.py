"""What a context is made of, in tokens."""

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum

from dsh_ebb.domain.conversation.nodes import STAND_INS, Node, Origin, PartKind, Role
from dsh_ebb.domain.conversation.tokens import FRAMING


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


_OF_PART = {
    PartKind.TEXT: Content.ANSWERS,
    PartKind.REASONING: Content.REASONING,
    PartKind.CALL: Content.ARGUMENTS,
}


def composition(nodes: Iterable[Node]) -> Counter[Content]:
    """The figures add up to the messages' tokens exactly."""
    tokens: Counter[Content] = Counter()
    for node in nodes:
        for content, share in shares_of(node):
            tokens[content] += share
    return tokens


def shares_of(node: Node) -> Iterator[tuple[Content, int]]:
    """One message's tokens by kind. A kind may come more than once."""
    rest = node.tokens
    if node.role is Role.ASSISTANT:
        for part in node.parts:
            yield _OF_PART[part.kind], part.tokens + FRAMING
            rest -= part.tokens + FRAMING
    yield _main_content(node), rest


def _main_content(node: Node) -> Content:
    if node.role is Role.TOOL:
        return Content.RESULTS
    if node.role is Role.ASSISTANT:
        return _OF_PART[node.parts[-1].kind] if node.parts else Content.ANSWERS
    if node.heading:
        return Content(f"l{node.heading.tier}")
    if node.origin in STAND_INS:
        return Content.EXCERPTS
    return Content.USER if node.origin is Origin.PROMPT else Content.SYSTEM
