"""An open session, which every use case works on. This is where its parts are put together."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Self

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.conversation.edits import Edit
from dsh_ebb.domain.pressure.host import HostFacts
from dsh_ebb.domain.pressure.outlook import Outlook
from dsh_ebb.domain.settings import Settings
from dsh_ebb.domain.settings.config import Config, Finding
from dsh_ebb.domain.state import SessionState
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.dsh.rows import LOG_FORMAT
from dsh_ebb.infra.dsh.to_rows import Write
from dsh_ebb.infra.replay import Replay


class ReadOnlyError(RefusedError):
    """Removed text still reads back here, but nothing may be written."""


@dataclass
class BadSettingsError(ReadOnlyError):
    faults: Sequence[Finding]


@dataclass
class OtherLogFormatError(ReadOnlyError):
    found: int
    ours: int = LOG_FORMAT


class NoPluginRecordsError(ReadOnlyError):
    pass


class NoStorageError(ReadOnlyError):
    pass


@dataclass
class IncompleteReplayError(ReadOnlyError):
    cause: Exception


class BusyError(RefusedError):
    pass


@dataclass
class NoSuchEventError(RefusedError):
    seq: int
    events: int | None = None


@dataclass
class OpenSession:
    """It lasts for one request, and collects what that request wants written."""

    replay: Replay
    config: Config
    facts: HostFacts
    damage: Exception | None = None
    """Why the replay stopped short of the log's end, if it did."""
    writes: list[Write] = field(default_factory=list)
    needs_indexing: bool = False
    """A search found the index behind the workspace's other sessions."""

    @classmethod
    def stored(cls, log: LogFile, settings: Settings, at: int | None = None) -> Self:
        """Replay a log file, up to and including the event with seq `at`. DSH is taken to be a stock one."""
        if at is not None and at < 0:
            raise NoSuchEventError(at)
        with log.naming_errors():
            replay = Replay(islice(log.rows(), None if at is None else at + 1), log.header, log.damage)
        if at is not None and at >= replay.state.position.next_seq:
            raise NoSuchEventError(at, replay.state.position.next_seq)
        return cls(replay, Config(settings), HostFacts(is_subagent=log.header.is_subagent))

    @property
    def state(self) -> SessionState:
        return self.replay.state

    @cached_property
    def settings(self) -> Settings:
        """As they hold for the model of the next request."""
        meter = self.state.meter
        return self.config.settings.for_model(*(meter.selected or meter.route))

    @property
    def why_read_only(self) -> ReadOnlyError | None:
        if self.config.faults:
            return BadSettingsError(self.config.faults)
        if self.replay.header.version != LOG_FORMAT:
            return OtherLogFormatError(self.replay.header.version)
        if not self.facts.has_plugin_records:
            return NoPluginRecordsError()
        if not self.facts.has_persistence:
            return NoStorageError()
        return IncompleteReplayError(self.damage) if self.damage else None

    def require_writable(self) -> None:
        if error := self.why_read_only:
            raise error

    def require_idle(self, is_idle: bool) -> None:
        """`is_idle` is the host's word for it. The log has to agree."""
        if not is_idle or self.state.position.in_turn:
            raise BusyError

    def commit(self, edits: Sequence[Edit]) -> None:
        """Pass the edits through the guard. The state changes only when DSH has appended them."""
        self.require_writable()
        self.writes = self.replay.writes(edits)

    def this_step(self) -> Outlook:
        return self._outlook(self.state.position.last_turn, self.state.position.last_step)

    def next_step(self) -> Outlook:
        at = self.state.position
        return self._outlook(at.last_turn, at.last_step + 1) if at.in_turn else self.next_turn()

    def next_turn(self) -> Outlook:
        return self._outlook(self.state.position.last_turn + 1, 1)

    def _outlook(self, turn: int, step: int) -> Outlook:
        state = self.state
        return Outlook(
            state.surface, state.position, state.layout, state.meter, self.settings, self.facts, turn, step
        )
