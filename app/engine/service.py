"""The engine: it holds a replay of each open session, and routes each request to its use case."""

import logging
from collections.abc import Callable
from functools import partial
from typing import assert_never

from pydantic import ValidationError

from dsh_ebb.domain.base.errors import EbbError
from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.conversation.calls import RECALL_TOOLS
from dsh_ebb.domain.settings.config import Config
from dsh_ebb.engine import hooks, protocol
from dsh_ebb.engine.commands import correct_summary, run_command
from dsh_ebb.engine.errands import errand_for, estimate_lean, index_workspace
from dsh_ebb.engine.protocol import AboutSession, Reply
from dsh_ebb.engine.settings_check import check_settings
from dsh_ebb.engine.tools import run_tool
from dsh_ebb.engine.web import run_look
from dsh_ebb.infra.diagnostics import describe_bug
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.dsh.to_rows import Write
from dsh_ebb.infra.read_ahead import ReadAhead
from dsh_ebb.infra.replay import MissingEventError, Replay
from dsh_ebb.infra.stdio import Later
from dsh_ebb.infra.validation import describe_faults
from dsh_ebb.services import steps
from dsh_ebb.services.session import OpenSession
from dsh_ebb.views.errors import bad_request, explain, refused_write, unreadable_request
from dsh_ebb.views.language import Language
lazy from dsh_ebb.infra import distribution

_log = logging.getLogger(__name__)


class Engine:
    def __init__(self) -> None:
        self._replays: dict[int, Replay] = {}
        self._damage: dict[int, Exception] = {}
        self._read_ahead: ReadAhead | None = None
        self._config = ("None", Config.parse(None))

    def handle(self, message: Json) -> Json | None:
        """The answer to one message, if it takes one. This never raises."""
        answer = self.begin(message)
        return answer() if callable(answer) else answer

    def begin(self, message: Json) -> Json | Later | None:
        """The same, but recall is left for later, so that a long search holds up no step."""
        try:
            request = protocol.REQUEST.validate_python(message)
        except ValidationError as error:
            request_id = message["id"] if isinstance(message.get("id"), int) else None
            return {"id": request_id, "error": True, "text": bad_request(describe_faults(error)[0])}
        match request:
            case protocol.Open():
                self._close(request.session)
                self._replays[request.session] = Replay(header=request.header)
                return None
            case protocol.StartReading():
                if self._read_ahead:
                    self._read_ahead.abandon()
                self._read_ahead = ReadAhead(LogFile(request.path))
                return None
            case protocol.TakeOver():
                return {"id": request.id, "last": self._take_over(request.session)}
            case protocol.Events():
                self._feed(request)
                return None
            case protocol.Close():
                self._close(request.session)
                return None
            case protocol.SessionRequest():
                answer = partial(_answer, self._session_of(request), request)
                return answer if _is_recall(request) else answer()
            case _:
                return {"id": request.id} | _without_a_session(request)

    def refuse(self, error: EbbError) -> Json:
        """The answer to a line that is not a message."""
        return {"id": None, "error": True, "text": unreadable_request(error)}

    def replay_of(self, session: int) -> Replay:
        return self._replays.get(session) or self._replays.setdefault(session, Replay())

    def _take_over(self, session: int) -> Json | None:
        read_ahead, self._read_ahead = self._read_ahead, None
        if not (taken := read_ahead and read_ahead.take()):
            return None
        self._replays[session], last_row = taken
        return {key: last_row.get(key) for key in ("seq", "type", "time")}

    def _feed(self, request: protocol.Events) -> None:
        if request.session in self._damage:
            return
        try:
            self.replay_of(request.session).feed(request.events)
        except Exception as error:
            self._damage[request.session] = _noted(error).with_traceback(None)
            _log.warning("A session could not be replayed to its end: %s", explain(error))

    def _close(self, session: int) -> None:
        self._damage.pop(session, None)
        if replay := self._replays.pop(session, None):
            replay.release()

    def _session_of(self, request: AboutSession) -> OpenSession:
        replay = self.replay_of(request.session)
        if replay.state.position.next_seq != request.seq:
            self._damage.setdefault(request.session, MissingEventError(replay.state.position.next_seq))
        # Compared as text, since `1 == True` would let a bad config pass for the good one before it.
        if (spelling := repr(request.config)) != self._config[0]:
            self._config = spelling, Config.parse(request.config)
        return OpenSession(replay, self._config[1], request.facts, self._damage.get(request.session))


def _without_a_session(request: protocol.AboutNoSession) -> Json:
    match request:
        case protocol.Hello():
            return {"protocol": protocol.PROTOCOL_VERSION}
        case protocol.Identify():
            version, command = distribution.version(), distribution.command_path()
            return {"protocol": protocol.PROTOCOL_VERSION, "version": version, "command": command}
        case protocol.CheckConfig():
            return check_settings(request)
        case protocol.EstimateLean():
            return _or_its_failure(partial(estimate_lean, request), request.language).to_wire()
        case protocol.IndexWorkspace():
            return _or_its_failure(partial(index_workspace, request), Language.EN).to_wire()
        case _:
            assert_never(request)


def _answer(session: OpenSession, request: AboutSession) -> Json:
    reply = _or_its_failure(partial(_decide, session, request), request.reply_language)
    if isinstance(request, protocol.Opened | protocol.BeforeStep):
        # With every answer, even a failure: the step goes ahead whatever becomes of our writes.
        reply = hooks.with_stranded_prompts(session, reply)
    return {"id": request.id} | reply.to_wire()


def _is_recall(request: AboutSession) -> bool:
    if isinstance(request, protocol.Look):
        return request.name in ("search", "original")
    return isinstance(request, protocol.ToolCall) and request.name in RECALL_TOOLS


def _or_its_failure(work: Callable[[], Reply], language: Language) -> Reply:
    try:
        return work()
    except Exception as error:
        return Reply(error=True, text=explain(_noted(error), language))


def _decide(session: OpenSession, request: AboutSession) -> Reply:
    reply = _route(session, request)
    writes = [_on_wire(write, request.reply_language) for write in session.writes]
    return reply.model_copy(update={"writes": writes, "errand": errand_for(session)})


def _route(session: OpenSession, request: AboutSession) -> Reply:
    match request:
        case protocol.Opened():
            return Reply()
        case protocol.BeforeStep():
            return hooks.reply_to(steps.before_step(session))
        case protocol.TurnStopping():
            return hooks.reply_to(steps.at_turn_end(session))
        case protocol.RequestFailed():
            return hooks.request_failed(session, request.code, request.message)
        case protocol.RequestAbandoned():
            return hooks.request_abandoned(session, request.code)
        case protocol.ToolCall():
            return run_tool(session, request)
        case protocol.Look():
            return run_look(session, request)
        case protocol.Correct():
            return correct_summary(session, request)
        case protocol.Command():
            return run_command(session, request)
        case _:
            assert_never(request)


def _on_wire(write: Write, language: Language) -> Json:
    if not (recovery := write.recovery):
        return write.row
    text = refused_write(recovery.summarised, language)
    return write.row | {"onThrow": {"writes": list(recovery.closers), "text": text}}


def _noted(error: Exception) -> Exception:
    if not isinstance(error, EbbError):
        _log.error("%s", describe_bug(error))
    return error
