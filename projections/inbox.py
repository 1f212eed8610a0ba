"""Follows DSH's inbox, to notice a prompt that a crash kept from the model."""

from dsh_ebb.domain.conversation.events import Ending, InboxChanged
from dsh_ebb.domain.conversation.inbox import Inbox
from dsh_ebb.domain.conversation.nodes import Node, Role


def change(inbox: Inbox, event: InboxChanged) -> None:
    queue, taken = inbox.queues.setdefault(event.queue, []), slice(event.start, event.start + event.removed)
    if event.is_claim:
        inbox.claimed |= {message.id: message for message in queue[taken]}
    queue[taken] = event.inserted
    for message in event.inserted:
        inbox.claimed.pop(message.id, None)
        if inbox.stranded.pop(message.id, None) or message.id in inbox.returned:
            inbox.returned[message.id] = message
        elif message.is_prompt:
            owed = (inbox.stranded | inbox.returned).values()
            _give_up(inbox, [old.id for old in owed if old.content == message.content])


def append(inbox: Inbox, node: Node) -> None:
    if node.role is Role.USER:
        for messages in (inbox.claimed, inbox.stranded, inbox.returned):
            messages.pop(node.message_id, None)
    elif node.role is Role.ASSISTANT:
        inbox.claimed.clear()  # The step went ahead, so whatever is missing was left out on purpose.


def end_turn(inbox: Inbox, ending: Ending) -> None:
    if ending is Ending.CRASHED:
        prompts = (message for message in inbox.claimed.values() if message.is_prompt)
        inbox.stranded |= {prompt.id: prompt for prompt in prompts if prompt.id not in inbox.superseded}
    elif ending is Ending.REFUSED and inbox.claimed:
        # Drop the recovered prompts, since one may have caused the refusal and would fail every turn.
        inbox.stranded.clear()
    inbox.claimed.clear()


def fork(inbox: Inbox) -> None:
    _give_up(inbox, [*inbox.stranded, *inbox.returned])


def _give_up(inbox: Inbox, message_ids: list[str]) -> None:
    for message_id in message_ids:
        inbox.stranded.pop(message_id, None)
        if inbox.returned.pop(message_id, None):
            inbox.superseded.add(message_id)
