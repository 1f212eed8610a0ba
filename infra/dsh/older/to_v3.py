"""Format 2 to 3. The system prompt moves out of each request's header and becomes the first message."""

from collections.abc import Iterator
from hashlib import sha256

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.base.text import encode, stringify
from dsh_ebb.infra.dsh.older.numbering import Numbering
from dsh_ebb.infra.dsh.rows import MESSAGE_TYPES

PROMPT_PLUGIN = "@deepseek-ai/dsh-system-prompt"
_RENAMED = {f"tool/code-{name}": f"tool/ptc-{name}" for name in ("dispatch", "dispatch-start")}


def to_v3(rows: Iterator[Json], session: str) -> Iterator[Json]:
    numbering = Numbering()
    prompt = _SystemPrompt(session, numbering)
    for row in rows:
        match row:
            case {"type": "step/start", "data": dict(step)}:
                yield numbering.keep(row)
                yield from prompt.begin_step(step, row)
            case {"type": "request/header", "data": {"header": dict(settings)} as data}:
                text = settings.get("system")
                yield from prompt.change_to(text if isinstance(text, str) else "", row)
                rest = {key: value for key, value in settings.items() if key != "system"}
                yield numbering.keep(row | {"data": {**data, "header": rest}})
            case _:
                if row.get("type") in MESSAGE_TYPES:
                    # DSH refuses a message that comes before any step. The prompt still has to precede it.
                    yield from prompt.reserve_place(row)
                yield numbering.keep(_renamed(row))


def _renamed(row: Json) -> Json:
    match row:
        case {"surfaceOp": {"op": "replace", "start": start, "end": end}}:
            return row | {"surfaceOp": {"op": "replace", "startSeq": start, "endSeq": end}}
        case {"type": str(kind)} if kind in _RENAMED:
            return row | {"type": _RENAMED[kind]}
    return row


class _SystemPrompt:
    """An empty message holds the first place until a request states the prompt. Each change replaces it."""

    def __init__(self, session: str, numbering: Numbering) -> None:
        self._session, self._numbering = session, numbering
        self._step: Json = {}
        self._seq: int | None = None
        self._text = ""

    def begin_step(self, step: Json, cause: Json) -> Iterator[Json]:
        self._step = step
        return self.reserve_place(cause)

    def reserve_place(self, cause: Json) -> Iterator[Json]:
        if self._seq is None:
            yield self._row(cause)

    def change_to(self, text: str, cause: Json) -> Iterator[Json]:
        if text != self._text:
            self._text = text
            yield self._row(cause)

    def _row(self, cause: Json) -> Json:
        identity = stringify(["session-format-v2-to-v3", self._session, cause["seq"], cause["type"]])
        message = {
            "id": f"v2-to-v3-system-{sha256(encode(identity)).hexdigest()}",
            "role": "system",
            "source": {"kind": "plugin", "plugin": PROMPT_PLUGIN},
            "content": [{"type": "text", "text": self._text}] if self._text else [],
        }
        row = {"type": "system/message", "time": cause.get("time", 0), "surfaceOp": "append"}
        if self._seq is not None:
            operation = {"op": "replace", "startSeq": self._seq, "endSeq": self._seq}
            row |= {"surfaceOp": operation, "sourceEventSeqs": [self._seq]}
        row = self._numbering.add(row | {"data": self._step | {"message": message}})
        self._seq = row["seq"]
        return row
