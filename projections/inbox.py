"""Folds the host's inbox, to notice a prompt that a crash kept from the model."""

from dsh_ebb.domain.inbox import Inbox
from dsh_ebb.domain.log import sources
from dsh_ebb.domain.log.events import InboxSpliced, Role, SeedEnded, TurnEnded
from dsh_ebb.domain.log.nodes import Node
from dsh_ebb.domain.model import Json


def fold_change(inbox: Inbox, event: InboxSpliced | SeedEnded) -> None:
    if isinstance(event, InboxSpliced):
        _splice(inbox, event)
    elif event.inherited:
        _give_up(inbox, [*inbox.stranded, *inbox.returned])  # They are the parent's to send.


def fold_append(inbox: Inbox, node: Node) -> None:
    if node.role is Role.USER:
        for messages in (inbox.claimed, inbox.stranded, inbox.returned):
            messages.pop(node.message_id, None)
    elif node.role is Role.ASSISTANT:
        inbox.claimed.clear()  # The step went ahead, so whatever is missing was left out on purpose.


def fold_turn_end(inbox: Inbox, event: TurnEnded) -> None:
    if event.reason == "interrupted":
        prompts = {key: message for key, message in inbox.claimed.items() if _is_prompt(message)}
        inbox.stranded |= {key: message for key, message in prompts.items() if key not in inbox.superseded}
    elif event.reason in ("blocked", "error") and inbox.claimed:
        # The host refused the step's input. A stranded prompt may be why, and must not fail every later turn.
        inbox.stranded.clear()
    inbox.claimed.clear()


def _splice(inbox: Inbox, event: InboxSpliced) -> None:
    queue, taken = inbox.queues.setdefault(event.target, []), slice(event.start, event.start + event.removed)
    if event.outcome is None:
        inbox.claimed |= {str(message.get("id")): message for message in queue[taken]}
    queue[taken] = event.inserted
    for message in event.inserted:
        message_id = str(message.get("id"))
        inbox.claimed.pop(message_id, None)
        if inbox.stranded.pop(message_id, None) or message_id in inbox.returned:
            inbox.returned[message_id] = message
        elif _is_prompt(message):
            owed = inbox.stranded | inbox.returned
            _give_up(
                inbox, [key for key, old in owed.items() if old.get("content") == message.get("content")]
            )


def _give_up(inbox: Inbox, message_ids: list[str]) -> None:
    for message_id in message_ids:
        inbox.stranded.pop(message_id, None)
        if inbox.returned.pop(message_id, None):
            inbox.superseded.add(message_id)


def _is_prompt(message: Json) -> bool:
    source = message.get("source")
    return isinstance(source, dict) and str(source.get("kind")) in sources.PROMPTS
