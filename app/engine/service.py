"""The engine: it holds the open sessions' replays and routes each request to its use case."""

import gc
import logging
from typing import assert_never

from pydantic import ValidationError

from dsh_ebb.domain.config import Config
from dsh_ebb.domain.errors import EbbError
from dsh_ebb.domain.model import Json, describe_faults
from dsh_ebb.engine import hooks
from dsh_ebb.engine.commands import run_command
from dsh_ebb.engine.context import Context
from dsh_ebb.engine.protocol import (
    PROTOCOL_VERSION,
    REQUEST,
    AboutSession,
    BeforeStep,
    CheckConfig,
    Close,
    Command,
    Events,
    Hello,
    Opened,
    Reply,
    RequestAbandoned,
    RequestFailed,
    ToolCall,
    TurnStopping,
)
from dsh_ebb.engine.settings_check import check_settings
from dsh_ebb.engine.tools import run_tool
from dsh_ebb.infra.diagnostics import describe_bug
from dsh_ebb.infra.replay import Replay

_log = logging.getLogger(__name__)
_BUG = "dsh-ebb hit a bug and wrote nothing. Please report it with logs/dsh-ebb.log from DSH's home."


class Engine:
    def __init__(self) -> None:
        self._replays: dict[int, Replay] = {}
        self._damage: dict[int, str] = {}
        self._config = ("None", Config.parse(None))

    def handle(self, message: Json) -> Json | None:
        """The answer to one message, if it takes one. This never raises."""
        try:
            request = REQUEST.validate_python(message)
        except ValidationError as error:
            return {
                "id": message["id"] if isinstance(message.get("id"), int) else None,
                "error": True,
                "text": f"Bad request. {describe_faults(error)[0]}",
            }
        match request:
            case Events():
                self._feed(request)
                return None
            case Close():
                self._close(request.session)
                return None
            case Hello():
                return {"id": request.id, "protocol": PROTOCOL_VERSION}
            case CheckConfig():
                return {"id": request.id} | check_settings(request)
            case _:
                reply = self._answer(request)
        return {"id": request.id} | reply.to_wire()

    def _replay(self, session: int) -> Replay:
        return self._replays.get(session) or self._replays.setdefault(session, Replay(str(session)))

    def _feed(self, request: Events) -> None:
        if request.session in self._damage:
            return
        try:
            self._replay(request.session).feed(request.events)
        except Exception as error:
            self._damage[request.session] = _explain(error)
            _log.warning("A session could not be replayed to its end: %s", self._damage[request.session])

    def _close(self, session: int) -> None:
        self._damage.pop(session, None)
        if self._replays.pop(session, None):
            gc.collect()  # Nodes link to each other, so only the collector frees them.

    def _answer(self, request: AboutSession) -> Reply:
        replay = self._replay(request.session)
        if replay.state.position.next_seq != request.seq:
            self._damage.setdefault(
                request.session, "an event of this session was too large or could not be read."
            )
        # Compared as text, since `1 == True` would let a bad config pass for the good one before it.
        if (spelling := repr(request.config)) != self._config[0]:
            self._config = spelling, Config.parse(request.config)
        context = Context(replay, self._config[1], request.facts, self._damage.get(request.session, ""))
        try:
            reply = _route(context, request)
        except Exception as error:
            reply = Reply(error=True, text=_explain(error))
        if isinstance(request, Opened | BeforeStep):
            # With every answer, even a failure: the step goes ahead whatever becomes of our writes.
            return hooks.with_stranded_prompts(context, reply)
        return reply


def _route(context: Context, request: AboutSession) -> Reply:
    match request:
        case Opened():
            return Reply()
        case BeforeStep():
            return hooks.before_step(context)
        case TurnStopping():
            return hooks.turn_stopping(context)
        case RequestFailed():
            return hooks.request_failed(context, request.code)
        case RequestAbandoned():
            return hooks.request_abandoned(context, request.code)
        case ToolCall():
            return run_tool(context, request)
        case Command():
            return run_command(context, request)
        case _:
            assert_never(request)


def _explain(error: Exception) -> str:
    if isinstance(error, EbbError):
        return str(error)
    _log.error("%s", describe_bug(error))
    return _BUG
