"""What the user means by a ref or a turn, when shaking, restoring or pinning it."""

import re
from dataclasses import dataclass
from typing import assert_never

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.conversation.nodes import Node, Origin, Role
from dsh_ebb.domain.conversation.refs import ANY_REF, ref_in
from dsh_ebb.domain.conversation.stand_ins import holder_of, originals_of
from dsh_ebb.domain.conversation.surface import Surface
from dsh_ebb.domain.recall.index import Call, Image, RecallIndex, Span, Step, Target, Text
from dsh_ebb.domain.recall.reading import find_anywhere

HISTORY = (Origin.EXCERPT, Origin.RESTORED)
"""The messages that stand where a shake took whole steps or answers."""
TURN = re.compile(r"[Tt]?\s*([0-9]{1,9})")


class BadTargetError(RefusedError):
    pass


@dataclass
class NoSuchTurnError(RefusedError):
    name: str


@dataclass
class SummarisedError(RefusedError):
    """A summary covers it, and only what a shake can reach may be shaken, restored or pinned."""

    name: str


def is_target(typed: str) -> bool:
    return bool(TURN.fullmatch(typed.strip()) or ANY_REF.fullmatch(ref_in(typed)))


def target_in(typed: str) -> str:
    """A turn or a ref in the one spelling that is logged."""
    if not is_target(typed):
        raise BadTargetError
    turn = TURN.fullmatch(typed.strip())
    return f"T{int(turn[1])}" if turn else ref_in(typed)


def messages_named(target: str, surface: Surface, index: RecallIndex) -> list[Node]:
    """As first logged. It is refused unless a shake could reach them."""
    if turn := TURN.fullmatch(target):
        appended = (node for node in surface.logged.values() if not node.absorbed)
        messages = list(originals_of(node for node in appended if node.turn == int(turn[1])))
        if not messages:
            raise NoSuchTurnError(target)
    else:
        messages = messages_behind(find_anywhere(target, index, surface))
    within_reach = [node for node in messages if node is not surface.head and not is_summarised(node)]
    if not within_reach:
        raise SummarisedError(target)
    return within_reach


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
