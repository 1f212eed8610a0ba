"""What only the running host knows. Offline, the defaults stand for a stock DSH."""

from typing import Self

from pydantic import ModelWrapValidatorHandler, ValidationError, model_validator

from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.settings import Settings


class Reported(Frozen):
    """Other plugins and later hosts fill these fields too, so an unreadable value counts as absent."""

    @model_validator(mode="wrap")
    @classmethod
    def _without_the_unreadable(cls, data: object, read: ModelWrapValidatorHandler[Self]) -> Self:
        try:
            return read(data)
        except ValidationError as error:
            if not isinstance(data, dict):
                raise
            unreadable = {fault["loc"][0] for fault in error.errors()}
            return read({key: value for key, value in data.items() if key not in unreadable})


class CompactionPolicy(Reported):
    threshold_ratio: float = 0.8
    headroom_tokens: int = 65_536
    retain_ratio: float = 0.16
    retain_tokens: int | None = None
    max_overflow_retries: int = 1


class ModelPolicy(CompactionPolicy):
    """Overrides the fields that it sets, for one model."""

    provider: str = ""
    model: str = ""


class HostCompaction(CompactionPolicy):
    """The settings of the host's own summariser, which flattens the tiers when it fires."""

    auto: bool = True
    model_policies: tuple[ModelPolicy, ...] = ()

    def policy_for(self, provider: str, model: str) -> CompactionPolicy:
        policy: CompactionPolicy = self
        for override in self.model_policies:
            if (override.provider, override.model) == (provider, model):
                fields = override.model_dump(
                    by_alias=False, exclude_unset=True, exclude={"provider", "model"}
                )
                policy = self.model_copy(
                    update={"retain_tokens": None} | fields if "retain_ratio" in fields else fields
                )
        return policy

    def threshold(self, provider: str, model: str, window: int, reserve: int) -> int | None:
        """The usage at which it fires, or None if it never does."""
        policy = self.policy_for(provider, model)
        tokens = int(min(window * policy.threshold_ratio, window - reserve - policy.headroom_tokens))
        retained = (
            (window - reserve) * policy.retain_ratio if policy.retain_tokens is None else policy.retain_tokens
        )
        # The host gives up on a threshold that is no higher than what it would retain.
        return tokens if self.auto and tokens > max(0, int(retained)) else None


class HostFacts(Reported):
    has_plugin_records: bool = True
    has_persistence: bool = True
    is_subagent: bool = False
    is_side: bool = False
    """A side conversation, which answers one question beside the main one."""
    is_scripted: bool = False
    """A headless run, an SDK program or an ACP client, whose result is the last thing that the model says."""
    can_read: bool = True
    can_compress: bool = True
    compaction: HostCompaction | None = HostCompaction()
    metered_tokens: int | None = None
    """The usage by DSH's own meter. It comes only with the request before a step."""
    spill_tokens: int = 12_500
    """DSH moves the middle of a longer tool result to a file."""
    sessions_folder: str | None = None
    """Where DSH keeps the logs of all sessions, if it keeps them in files."""

    def recovers_from_overflow(self, route: tuple[str, str]) -> bool:
        compaction = self.compaction
        return bool(compaction and compaction.auto and compaction.policy_for(*route).max_overflow_retries)

    def may_remove(self, settings: Settings) -> bool:
        """Nothing is taken from an agent that could not read it back, unless the user allows that."""
        return self.can_read or not settings.require_session_query

    @property
    def may_wake(self) -> bool:
        """False if someone waits for the last answer, which an extra turn would replace."""
        return not (self.is_subagent or self.is_side or self.is_scripted)
