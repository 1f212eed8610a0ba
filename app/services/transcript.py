"""The whole conversation as it was first logged, whatever has left the context since."""

from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.conversation.nodes import Node, Origin, PartKind, Role
from dsh_ebb.infra.dsh.damage import Damage
from dsh_ebb.services.contents import Message, is_sent, message_of
from dsh_ebb.services.session import OpenSession


class Transcript(Frozen):
    session: str
    workspace: str | None
    created_at: int
    """Epoch milliseconds."""
    has_reasoning: bool
    has_tool_output: bool
    lost_events: list[tuple[int, int]]
    """Of a damaged log: the first and last seq of each run of events that is missing."""
    has_lost_end: bool
    messages: list[Message]


def transcript(session: OpenSession, *, reasoning: bool, tool_output: bool) -> Transcript:
    header, surface, damage = session.replay.header, session.state.surface, session.replay.damage or Damage()
    messages = []
    for node in filter(_is_original, surface.logged.values()):
        message = message_of(node, surface.workspace)
        is_left_out = not tool_output and (node.role is Role.TOOL or node.origin is Origin.PROGRAM_OUTPUT)
        kept = [piece for piece in message.content if reasoning or piece.kind is not PartKind.REASONING]
        messages.append(message.model_copy(update={"content": [] if is_left_out else kept}))
    return Transcript(
        session=header.id,
        workspace=header.cwd,
        created_at=header.created_at,
        has_reasoning=reasoning,
        has_tool_output=tool_output,
        lost_events=damage.gaps,
        has_lost_end=damage.has_lost_end,
        messages=messages,
    )


def _is_original(node: Node) -> bool:
    """A new system prompt replaces the old one, and is the only replacement that stands for nothing else."""
    return (
        is_sent(node)
        and node.origin is not Origin.BOOKKEEPING
        and (not node.absorbed or node.role is Role.SYSTEM)
    )
