"""A stored session, replayed and read-only: the public view that the CLI prints."""

from itertools import islice
from pathlib import Path

from dsh_ebb.domain.errors import RefusedError
from dsh_ebb.domain.facts import HostFacts
from dsh_ebb.domain.log.header import Header
from dsh_ebb.domain.operations import Operation
from dsh_ebb.domain.recall import reading
from dsh_ebb.domain.recall.search import DEFAULT_HITS, Hits, search
from dsh_ebb.domain.settings import Settings
from dsh_ebb.domain.shake import planning
from dsh_ebb.domain.shake.aggregate import Shake
from dsh_ebb.domain.shake.orders import Mode, Policy
from dsh_ebb.domain.shake.preview import Preview, preview
from dsh_ebb.domain.tiers.offers import Offers
from dsh_ebb.domain.tiers.survey import ContextMap, survey
from dsh_ebb.infra.home import Home
from dsh_ebb.infra.logfile import LogFile
from dsh_ebb.infra.replay import Replay
from dsh_ebb.verification import Verification, verify_log


def open_session(
    session: str | Path,
    *,
    home: str | Path | None = None,
    at: int | None = None,
    profile: str | None = None,
    settings: Settings | None = None,
) -> "Session":
    """Replay a session, given as an id, a unique id prefix, a session folder or a log file.

    `at` stops after the event with that seq. Maps and previews use `settings`, else those of
    `profile`, else the defaults; a bad setting in the profile gives an `EbbWarning`.
    It takes no lock, so DSH may be writing meanwhile.
    Raises `EbbError` with a line that names the cause.
    """
    place = Home.locate(home)
    path = place.find(session)
    if profile and not settings:
        from dsh_ebb.profile_settings import profile_settings  # Late, as YAML is slow to import.

        settings = profile_settings(place, profile)
    return Session(path, at, settings or Settings())


class Session:
    def __init__(self, path: Path, at: int | None, settings: Settings) -> None:
        if at is not None and at < 0:
            raise RefusedError(f"There is no event {at}; seqs count from 0.")
        log = LogFile(path)
        self.path = path
        self.header: Header = log.header
        self.settings = settings
        with log.naming_errors():
            self._replay = Replay(self.id, islice(log.rows(), None if at is None else at + 1))
        self._state = self._replay.state
        self.torn_tail = log.torn
        if at is not None and at >= self.events:
            raise RefusedError(f"There is no event {at}; this session's last is {self.events - 1}.")

    @property
    def id(self) -> str:
        return self.header.id

    @property
    def events(self) -> int:
        return self._state.position.next_seq

    @property
    def surface(self) -> list[int]:
        """The seqs of the messages that the model receives, in order."""
        return [node.seq for node in self._state.surface]

    @property
    def host_tokens(self) -> int:
        """Their sum by the host's estimate."""
        return self._state.surface.tokens

    @property
    def pending(self) -> Shake | None:
        return self._replay.shakes.pending

    @property
    def operations(self) -> list[Operation]:
        return self._replay.operations

    def shakes_at(self, seq: int) -> tuple[Shake, ...]:
        """Every shake as it stood after that event."""
        return self._replay.store.as_of(seq).all

    def map(self) -> ContextMap:
        facts = HostFacts(is_subagent=self.header.is_subagent)
        return survey(Offers.for_next_step(self._state, self.settings, facts))

    def preview(self, *, deep: bool = False) -> Preview:
        surface = self._state.surface
        plan = planning.plan(surface, Mode.DEEP if deep else Mode.PLAIN, Policy.of(self.settings))
        return preview(plan, self._state, self.settings.cache_price_ratio)

    def read(self, ref: str) -> str:
        """The whole text behind a ref, verified."""
        return reading.read(ref, self._state.recall, self._state.surface)

    def search(self, query: str, *, limit: int = DEFAULT_HITS, skip: int = 0) -> Hits:
        """Literal and case-insensitive, over all that has left the context, newest first."""
        return search(self._state.recall, query, limit, skip)

    def verify(self) -> Verification:
        """Check the whole file as it is now."""
        return verify_log(LogFile(self.path))
