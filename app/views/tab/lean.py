"""What `auto: lean` has saved in a session, or would have."""

from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.services.session import OpenSession
from dsh_ebb.views.language import Language


class Lean(Frozen):
    auto: bool | str
    """The setting, for all models."""
    saved: str | None
    """None if no lean shake has run here."""


class Estimate(Frozen):
    text: str


def so_far(session: OpenSession, language: Language) -> Lean:
    ledger, ratio = session.state.ledger, session.settings.cache_price_ratio
    auto = session.config.settings.auto
    if ledger.actual == ledger.without_lean:
        return Lean(auto=auto, saved=None)
    percent = _percent_saved(ledger.actual.cost(ratio) / ledger.without_lean.cost(ratio))
    if percent >= 0:
        words = (
            f"It has cut this session's input cost by {percent}%.",
            f"它已将本会话的输入费用降低了 {percent}%。",
        )
    else:
        words = (
            f"It has added {-percent}% to this session's input cost so far. "
            "Each further request pays some back.",
            f"到目前为止，它使本会话的输入费用增加了 {-percent}%。之后的每次请求都会省回一部分。",
        )
    return Lean(auto=auto, saved=language.pick(*words))


def estimate(relative_cost: float, language: Language) -> Estimate:
    percent = _percent_saved(relative_cost)
    if percent > 0:
        words = (
            f"It would have cut this session's input cost by about {percent}%.",
            f"若从一开始就启用，本会话的输入费用约可降低 {percent}%。",
        )
    elif percent < 0:
        words = (
            f"It would have added about {-percent}% to this session's input cost so far.",
            f"若从一开始就启用，本会话目前的输入费用约会增加 {-percent}%。",
        )
    else:
        words = (
            "It would have saved nothing in this session so far.",
            "到目前为止，它在本会话中还省不下费用。",
        )
    return Estimate(text=language.pick(*words))


def _percent_saved(relative_cost: float) -> int:
    return round(100 * (1 - relative_cost))
