"""What the user means by a ref or a turn, when restoring or pinning it."""

from dataclasses import dataclass
from typing import assert_never

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.conversation.nodes import Node, Origin, Role
from dsh_ebb.domain.conversation.stand_ins import holder_of, originals_of
from dsh_ebb.domain.recall.index import Call, Image, Span, Step, Target, Text

HISTORY = (Origin.EXCERPT, Origin.RESTORED)
"""The messages that stand where a shake took whole steps or answers."""


@dataclass
class SummarisedError(RefusedError):
    """A summary covers it, and only what a shake took can be restored or pinned."""

    name: str


def messages_behind(target: Target) -> list[Node]:
    """As first logged."""
    match target:
        case Text() | Image():
            nodes = [target.node]
        case Call():
            nodes = [target.result]
        case Step():
            nodes = [target.first, *target.first.results]
        case Span():
            nodes = list(target.nodes)
        case _:
            assert_never(target)
    return list(originals_of(nodes))


def is_summarised(message: Node) -> bool:
    holder = holder_of(message)
    return holder is not message and holder.role is not Role.TOOL and holder.origin not in HISTORY
