"""What only the running host knows. Offline, the defaults stand for a stock DSH."""

from dsh_ebb.domain.log.header import LOG_FORMAT
from dsh_ebb.domain.model import Frozen


class ModelPolicy(Frozen):
    provider: str
    model: str
    threshold_ratio: float | None = None
    headroom_tokens: int | None = None


class HostCompaction(Frozen):
    """The settings of the host's own summariser, which flattens the tiers when it fires."""

    auto: bool = True
    threshold_ratio: float = 0.8
    headroom_tokens: int = 65_536
    model_policies: tuple[ModelPolicy, ...] = ()

    def threshold(self, provider: str, model: str, window: int, reserve: int) -> int | None:
        """The usage at which it fires, or None if it never does."""
        ratio, headroom = self.threshold_ratio, self.headroom_tokens
        for policy in self.model_policies:
            if (policy.provider, policy.model) == (provider, model):
                ratio = ratio if policy.threshold_ratio is None else policy.threshold_ratio
                headroom = headroom if policy.headroom_tokens is None else policy.headroom_tokens
        tokens = int(min(window * ratio, window - reserve - headroom))
        return tokens if self.auto and tokens > 0 else None


class HostFacts(Frozen):
    log_format: int = LOG_FORMAT
    has_plugin_records: bool = True
    has_persistence: bool = True
    is_subagent: bool = False
    is_scripted: bool = False
    """A headless run or an SDK program, whose result is the last thing that the model says."""
    can_read: bool = True
    can_compress: bool = True
    compaction: HostCompaction | None = HostCompaction()

    @property
    def may_wake(self) -> bool:
        """Not where the last answer is a result that someone waits for: a woken turn would replace it."""
        return not (self.is_subagent or self.is_scripted)
