"""Turns and steps open and close in order, and each event names the one that it is in."""

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.conversation.surface import Position

_OUT_OF_ORDER = "turns and steps do not open and close in order"
_IN_A_TURN = ("request/header", "request/context", "tool/ptc-dispatch-start", "tool/ptc-dispatch")
_IN_A_STEP = (
    "system/message",
    "developer/message",
    "assistant/message",
    "assistant/attempt",
    "tool/call",
    "tool/result",
    "step/end",
)


def fault_of_position(row: Json, at: Position) -> str | None:
    kind, data = row["type"], row["data"]
    match kind:
        case "turn/start":
            return None if not at.in_turn and data["turn"] == at.last_turn + 1 else _OUT_OF_ORDER
        case "turn/end":
            return None if data["turn"] == at.open_turn and not at.in_step else _OUT_OF_ORDER
        case "step/start":
            is_next = _step_of(data) == (at.open_turn, at.last_step + 1)
            return None if is_next and not at.in_step else _OUT_OF_ORDER
        case "tool/result" if row["surfaceOp"] != "append":
            return None  # A replaced result names its original's turn and step, not the open ones.
        case "llm/retry":
            in_place = at.in_turn and _step_of(data) == (at.last_turn, at.last_step)
            return None if in_place else "it does not name the latest step of an open turn"
    if kind in _IN_A_STEP and not (at.in_step and _step_of(data) == (at.open_turn, at.last_step)):
        return "it does not name an open step"
    return "it is outside a turn" if kind in _IN_A_TURN and not at.in_turn else None


def _step_of(data: Json) -> tuple[object, object]:
    return data.get("turn"), data.get("step")


class Retries:
    """A step's retries under one policy share an id and count up from 1. Each starts at most once."""

    def __init__(self) -> None:
        self._provider: str | None = None
        self._latest: dict[str, tuple[str, int]] = {}
        self._ids: set[str] = set()
        self._waiting: dict[tuple[str, int], tuple[object, object]] = {}

    def admit(self, row: Json) -> str | None:
        data = row["data"]
        match row["type"]:
            case "request/header":
                self._provider = data["header"]["config"]["provider"]
            case "llm/retry":
                return self._schedule(data)
            case "llm/retry-started":
                if self._waiting.pop((data["retryId"], data["retry"]), None) != _step_of(data):
                    return "no such retry is waiting in that step"
        return None

    def _schedule(self, data: Json) -> str | None:
        retry_id, attempt = retry = data["retryId"], data["retry"]
        chain = repr((_step_of(data), data.get("provider"), data.get("policyKey")))
        previous = self._latest.get(chain)
        in_order = (
            previous == (retry_id, attempt - 1) if previous else attempt == 1 and retry_id not in self._ids
        )
        self._latest[chain], self._waiting[retry] = retry, _step_of(data)
        self._ids.add(retry_id)
        if data.get("provider") != self._provider:
            return "the retry names another provider than the request"
        return None if in_order else "the retry does not follow the one before it"
