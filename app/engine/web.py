"""What the web app may look at. A look writes nothing."""

from collections.abc import Callable

from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.engine.protocol import Look, Reply
from dsh_ebb.services.effects import effects
from dsh_ebb.services.session import OpenSession
from dsh_ebb.views import chat
from dsh_ebb.views.errors import bad_request
from dsh_ebb.views.tab import context, now, offers, removed
from dsh_ebb.views.tab.asked import Asked

LOOKS: dict[str, Callable[[OpenSession, Asked], Frozen]] = {
    "chat": lambda session, asked: chat.lines(effects(session.replay), asked.language),
    "now": now.now,
    "offers": offers.for_the_session,
    "inOrder": context.in_order,
    "turn": context.turn,
    "largest": context.largest,
    "pinned": context.pinned,
    "message": context.message,
    "removed": removed.listed,
    "search": removed.search,
    "original": removed.original,
}


def run_look(session: OpenSession, look: Look) -> Reply:
    if look.name not in LOOKS:
        return Reply(error=True, text=bad_request(f"name: there is no look called {look.name!r:.80}"))
    return Reply(view=LOOKS[look.name](session, look.asked).to_json())
