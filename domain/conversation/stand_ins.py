"""From a message that has left the surface to the one that stands in its place, and back."""

from collections.abc import Iterable, Iterator

from dsh_ebb.domain.conversation.nodes import STAND_INS, Node, Origin


def holder_of(node: Node) -> Node:
    """The message on the surface that is this one, or has taken its place."""
    while node.successor:
        node = node.successor
    return node


def originals_of(nodes: Iterable[Node]) -> Iterator[Node]:
    """The messages as first logged, in order, without our own notices. A summary counts as an original."""
    stack = list(nodes)[::-1]
    while stack:
        node = stack.pop()
        if node.origin in STAND_INS and node.absorbed:
            stack += reversed(node.absorbed)
        elif node.origin is not Origin.NOTICE:
            yield node.original


def earlier_outputs(result: Node) -> Iterator[Node]:
    """What a rewritten result was before, newest first, leaving out placeholders."""
    while result.absorbed:
        result = result.absorbed[-1]
        if not result.is_placeholder:
            yield result


def summarised_by(block: Node) -> tuple[Node, ...]:
    """What a block is the summary of, however often it was corrected."""
    while block.heading and block.heading.is_correction:
        block = block.absorbed[0]
    return block.absorbed


def excerpt_under(history: Node) -> Node:
    """The excerpt that restored history replaced. Any other message is its own answer."""
    while history.origin is Origin.RESTORED and history.absorbed:
        history = history.absorbed[0]
    return history
