"""What a block says of the pinned items under it. We write this, so the model cannot leave it out."""

from collections.abc import Iterable, Iterator

from dsh_ebb.domain.conversation.calls import describe_call
from dsh_ebb.domain.conversation.nodes import RELAYED, Coverage, Node, Origin, Role, digest_of_step
from dsh_ebb.domain.conversation.refs import ref_of
from dsh_ebb.domain.conversation.surface import Pin


def pinned_prompts(pins: Iterable[Pin], coverage: Coverage) -> list[str]:
    prompts = {node for pin in pins for node in _covered(pin, coverage) if node.origin is Origin.PROMPT}
    return [
        f"Pinned, from the user's message in T{prompt.turn}:\n{prompt.words}"
        for prompt in sorted(prompts, key=lambda prompt: prompt.seq)
    ]


def pinned_refs(pins: Iterable[Pin], coverage: Coverage) -> Iterator[str]:
    """A turn has no ref of its own, so its steps are named."""
    for pin in pins:
        messages = _covered(pin, coverage)
        if pin.is_turn:
            steps = [node for node in messages if node.role is Role.ASSISTANT or node.origin in RELAYED]
            if steps:
                yield f"{pin.target} → {' '.join(ref_of(digest_of_step(step)) for step in steps)}"
        elif messages:
            first = messages[0]
            yield f"{describe_call(first.call) if first.call else f'from T{first.turn}'} → {pin.target}"


def _covered(pin: Pin, coverage: Coverage) -> list[Node]:
    return [node for node in pin.messages if coverage.first_seq <= node.place <= coverage.last_seq]
