"""What every use case works with, and the one way from a decision to events."""

from dataclasses import dataclass

from dsh_ebb.domain.config import Config
from dsh_ebb.domain.errors import RefusedError
from dsh_ebb.domain.facts import HostFacts
from dsh_ebb.domain.log.guard import check_batch
from dsh_ebb.domain.log.header import LOG_FORMAT
from dsh_ebb.domain.log.records import Record
from dsh_ebb.domain.log.writes import Batch, OnThrow
from dsh_ebb.domain.model import Json
from dsh_ebb.domain.settings import Settings
from dsh_ebb.domain.shake.events import ShakeRecord
from dsh_ebb.domain.state import SessionState
from dsh_ebb.infra.replay import Replay
from dsh_ebb.views.config_faults import finding_lines
from dsh_ebb.views.language import Language


@dataclass(frozen=True, slots=True)
class Context:
    replay: Replay
    config: Config
    facts: HostFacts
    damage: str = ""
    """Why the replay stopped short of the log's end, if it did."""

    @property
    def state(self) -> SessionState:
        return self.replay.state

    @property
    def settings(self) -> Settings:
        return self.config.settings

    @property
    def may_remove(self) -> bool:
        return self.facts.may_remove(self.settings)

    def why_read_only(self, language: Language = Language.EN) -> str | None:
        say, found = language.pick, self.facts.log_format
        if self.config.faults:
            faults = "".join(f"\n- {fault}" for fault in finding_lines(self.config.faults, language))
            cause = say("its settings are fixed:", "以下设置得到修正：") + faults
            return say("dsh-ebb reads back but writes nothing until ", "dsh-ebb 只回读、不写入，直到") + cause
        if found != LOG_FORMAT:
            cause = say(
                f"this DSH uses log format {found}, and dsh-ebb writes format {LOG_FORMAT}. "
                "Upgrade the older one.",
                f"此 DSH 使用日志格式 {found}，而 dsh-ebb 写入格式 {LOG_FORMAT}。请升级较旧的一方。",
            )
        elif not self.facts.has_plugin_records:
            cause = say(
                "this DSH lacks appendPluginRecord. Use DSH 0.2.1, or upgrade dsh-ebb.",
                "此 DSH 缺少 appendPluginRecord。请使用 DSH 0.2.1，或升级 dsh-ebb。",
            )
        elif not self.facts.has_persistence:
            cause = say("this profile does not save sessions.", "此 profile 不保存会话。")
        elif not (cause := self.damage):
            return None
        return say("dsh-ebb reads back but writes nothing here: ", "dsh-ebb 在此只回读、不写入：") + cause

    def require_writable(self, language: Language = Language.EN) -> None:
        if reason := self.why_read_only(language):
            raise RefusedError(reason)

    def commit(self, batch: Batch, if_refused: str = "The log refused a write.") -> list[Json]:
        """The batch as the shim appends it. Raises IllegalWriteError unless the guard accepts it."""
        writes: list[Json] = []
        on_throw: OnThrow | None = OnThrow()
        for entry in batch:
            if isinstance(entry, OnThrow):
                on_throw = entry
                continue
            write = self.to_write(entry)
            if on_throw:
                closers = [self.to_write(closer) for closer in on_throw.closers]
                write = write | {"onThrow": {"writes": closers, "text": on_throw.text or if_refused}}
            writes.append(write)
            on_throw = None
        check_batch(writes, self.state.position, self.state.surface)
        return writes

    def to_write(self, entry: Json | Record) -> Json:
        if isinstance(entry, ShakeRecord):
            return self.replay.store.stage(entry, self.state.position.next_seq)
        return {"type": entry.topic(), "data": entry.to_json()} if isinstance(entry, Record) else entry
