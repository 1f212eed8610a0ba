"""What the web app may look at. A look takes a session and writes nothing."""

from collections.abc import Callable

from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.engine.protocol import Look, Reply
from dsh_ebb.services.session import OpenSession
from dsh_ebb.views.errors import bad_request
from dsh_ebb.views.tab.asked import Asked

LOOKS: dict[str, Callable[[OpenSession, Asked], Frozen]] = {}


def run_look(session: OpenSession, look: Look) -> Reply:
    if look.name not in LOOKS:
        return Reply(error=True, text=bad_request(f"name: there is no look called {look.name!r:.80}"))
    return Reply(view=LOOKS[look.name](session, look.asked).to_json())
