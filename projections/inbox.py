"""Folds the host's inbox, to notice a prompt that a crash kept from the model."""

from dsh_ebb.domain.inbox import Inbox
from dsh_ebb.domain.log import sources
from dsh_ebb.domain.log.events import InboxSpliced, Role, TurnEnded
from dsh_ebb.domain.log.nodes import Node
from dsh_ebb.domain.model import Json


def fold_splice(inbox: Inbox, event: InboxSpliced) -> None:
    queue, taken = inbox.queues.setdefault(event.target, []), slice(event.start, event.start + event.removed)
    if event.outcome is None:
        inbox.claimed |= {str(message.get("id")): message for message in queue[taken]}
    queue[taken] = event.inserted
    for message in event.inserted:
        _account_for(inbox, str(message.get("id")))


def fold_append(inbox: Inbox, node: Node) -> None:
    if node.role is Role.USER:
        _account_for(inbox, node.message_id)
    elif node.role is Role.ASSISTANT:
        # The conversation has moved on, so whatever is still missing was dropped on purpose or is stale.
        inbox.claimed.clear()
        inbox.stranded.clear()


def fold_turn_end(inbox: Inbox, event: TurnEnded) -> None:
    if event.reason == "interrupted":
        inbox.stranded |= {key: message for key, message in inbox.claimed.items() if _is_prompt(message)}
    elif event.reason == "blocked":
        inbox.stranded.clear()
    inbox.claimed.clear()


def _account_for(inbox: Inbox, message_id: str) -> None:
    inbox.claimed.pop(message_id, None)
    inbox.stranded.pop(message_id, None)


def _is_prompt(message: Json) -> bool:
    source = message.get("source")
    return isinstance(source, dict) and str(source.get("kind")) in sources.PROMPTS
