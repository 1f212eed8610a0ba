"""A log as a recording that can be run again: the conversation as first logged, with nothing removed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.base.text import stringify
from dsh_ebb.domain.conversation import events
from dsh_ebb.domain.conversation.events import Event, Usage
from dsh_ebb.domain.conversation.nodes import Role
from dsh_ebb.infra.dsh.damage import Damage
from dsh_ebb.infra.dsh.from_rows import RowReader
from dsh_ebb.infra.dsh.rows import Header

_KEPT = (
    events.MessageAppended,
    events.TurnStarted,
    events.TurnEnded,
    events.StepStarted,
    events.StepEnded,
    events.NestedCallEnded,
    events.RequestConfigured,
    events.WindowAnnounced,
    events.ModelSelected,
)
_BULK = ("stream", "meta", "usage")


@dataclass(frozen=True, slots=True)
class Moment:
    event: Event
    row: Json
    """Without its seq, since a rerun puts other rows between."""
    missed_outright: bool = False
    """Of an answer: its request found no cache, for a reason that no shake has a part in."""


@dataclass
class Recording:
    header: Header
    moments: list[Moment] = field(default_factory=list)
    first_own: int = 0
    """The moments before this one belong to the session that it was forked from."""

    @classmethod
    def of(cls, rows: Iterable[Json], header: Header, damage: Damage | None = None) -> Recording:
        recording, reader, cache = cls(header), RowReader(header, damage), _CacheWatch()
        for row in rows:
            event = reader.read(row)
            missed_outright = cache.is_outright_miss(event)
            if isinstance(event, events.Reopened) and event.is_fork:
                recording.first_own = len(recording.moments)
            elif isinstance(event, _KEPT):
                recording.moments.append(Moment(event, _slim(row), missed_outright))
        return recording

    @property
    def has_window(self) -> bool:
        return any(isinstance(m.event, events.WindowAnnounced) and m.event.window for m in self.moments)

    def own_usage(self) -> Iterator[Usage | None]:
        """What the provider reported for each request."""
        own = (moment.event for moment in self.moments[self.first_own :])
        return (
            event.usage for event in own if isinstance(event, events.MessageAppended) and is_answer(event)
        )


class _CacheWatch:
    def __init__(self) -> None:
        self._route: tuple[str, str] | None = None
        self._last_input = 0
        self._is_lost = self._is_changed = False

    def is_outright_miss(self, event: Event) -> bool:
        """Take each event in turn."""
        match event:
            case events.RequestConfigured():
                self._is_lost |= self._route not in (None, event.route)
                self._route = event.route
            case events.MessagesReplaced():
                self._is_changed = True
                self._is_lost |= event.node.role is Role.SYSTEM
            case events.MessageAppended(usage=usage) if is_answer(event):
                is_reported = usage is not None and usage.is_outright_miss(self._last_input)
                is_miss = self._is_lost or (is_reported and not self._is_changed)
                self._last_input, self._is_lost, self._is_changed = usage.input if usage else 0, False, False
                return is_miss
        return False


def is_answer(event: events.MessageAppended) -> bool:
    return event.node.role is Role.ASSISTANT


def with_usage(answer: Json, missed: int, hit: int) -> Json:
    return answer | {"data": answer["data"] | {"usage": {"inputTokens": missed, "cacheReadTokens": hit}}}


def window_rows(configuring: Json | None, window: int, reserve: int) -> list[Json]:
    """They keep the model and the tools of the row that last configured a request."""
    header = configuring["data"].get("header", {}) if configuring else {}
    config = header.get("config", {}) | {"maxTokens": reserve}
    return [
        {"type": "request/header", "data": {"header": header | {"config": config}}},
        {"type": "request/context", "data": {"contextWindow": window}},
    ]


def rereading(name: str, path: str, text: str) -> tuple[Json, Json]:
    """A call that reads a file, and its result."""
    call = {"type": "tool-call", "id": name, "name": "read", "arguments": stringify({"file_path": path})}
    asking = {"id": name, "role": "assistant", "content": [call], "source": {"kind": "model"}}
    content = [{"type": "text", "text": text}]
    result = {"id": f"{name}-result", "role": "tool", "toolCallId": name, "content": content, "source": {}}
    return (
        {"type": "assistant/message", "data": {"message": asking}, "surfaceOp": "append"},
        {"type": "tool/result", "data": {"message": result}, "surfaceOp": "append"},
    )


def _slim(row: Json) -> Json:
    data = row["data"]
    slim = {key: value for key, value in data.items() if key not in _BULK} if isinstance(data, dict) else data
    return {"type": row["type"], "data": slim} | ({"surfaceOp": "append"} if "surfaceOp" in row else {})
