"""How full the context is, how it got there, and what is about to happen to it."""

from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.conversation.composition import Content
from dsh_ebb.services import shakes
from dsh_ebb.services.session import OpenSession
from dsh_ebb.views.chart import Chart, chart
from dsh_ebb.views.errors import explain
from dsh_ebb.views.labels import content_label
from dsh_ebb.views.language import Language
from dsh_ebb.views.operations import kind_label
from dsh_ebb.views.tab import lean
from dsh_ebb.views.tab.asked import Asked
from dsh_ebb.views.tab.lean import Lean


class Share(Frozen):
    content: Content
    label: str
    tokens: int


class Now(Frozen):
    used: int
    """By DSH's meter. The shares add up to it."""
    window: int | None
    budget: int | None
    line: int | None
    shares: list[Share]
    chart: Chart | None
    pending: str | None
    obstacle: str | None
    """Why nothing can be changed here."""
    lean: Lean


def now(session: OpenSession, asked: Asked) -> Now:
    language, replay, gauge = asked.language, session.replay, session.next_step().gauge
    held, obstacle = replay.timeline.held, shakes.why_not(session)
    return Now(
        used=gauge.used,
        window=gauge.window,
        budget=gauge.budget,
        line=gauge.line,
        shares=[Share(content=c, label=content_label(c, language), tokens=n) for c, n in held.items()],
        chart=chart(replay.timeline, replay.operations, gauge.budget, language),
        pending=_pending(session, language),
        obstacle=explain(obstacle, language) if obstacle else None,
        lean=lean.so_far(session, language),
    )


def _pending(session: OpenSession, language: Language) -> str | None:
    if not session.replay.shakes.order:
        return None
    status = shakes.status(session)
    name, tokens = kind_label(status.shakes[-1].kind, language), status.tokens_to_free or 0
    say, amount = language.pick, f"{abs(tokens):,}"
    change = say("adds", "增加") if tokens < 0 else say("frees", "释放")
    return say(
        f"{name} runs with your next message, and {change} {amount} tokens.",
        f"“{name}”将在你发送下一条消息时执行，{change} {amount} token。",
    )
