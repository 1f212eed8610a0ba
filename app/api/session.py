"""A stored session, replayed and read-only."""

from pathlib import Path

from dsh_ebb.api.damage import warn_of_damage
from dsh_ebb.api.failures import explain, explained
from dsh_ebb.api.home import open_home
from dsh_ebb.api.operation import Operation
from dsh_ebb.domain.pressure.context_map import ContextMap, context_map
from dsh_ebb.domain.recall.filters import Filters
from dsh_ebb.domain.recall.hits import Hits
from dsh_ebb.domain.recall.search import Query
from dsh_ebb.domain.settings import Settings
from dsh_ebb.domain.shake.lifecycle import Shake, Shakes
from dsh_ebb.domain.shake.plans import Mode
from dsh_ebb.domain.shake.preview import Preview
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.dsh.rows import Header
from dsh_ebb.services import recall, shakes
from dsh_ebb.services.contents import Context, context
from dsh_ebb.services.removals import Removed, removed
from dsh_ebb.services.session import OpenSession
from dsh_ebb.services.transcript import Transcript, transcript
from dsh_ebb.services.verification import Verification, verify_log
from dsh_ebb.views.recall import with_hint
lazy from dsh_ebb.api.profile_settings import profile_settings


@explained()
def open_session(
    session: str | Path,
    *,
    home: str | Path | None = None,
    at: int | None = None,
    profile: str | None = None,
    settings: Settings | None = None,
) -> Session:
    """Replay a session, given as an id, a unique id prefix, a session folder, a log file or a zip.

    `at` stops after the event with that seq. Maps and previews use `settings`, else those of
    `profile`, else the defaults; a bad setting in the profile gives an `EbbWarning`, as does a damaged log.
    It takes no lock, so DSH may be writing meanwhile.
    Raises `EbbError` with a line that names the cause.
    """
    place = open_home(home, session)
    path = place.find(session)
    if profile and not settings:
        settings = profile_settings(place, profile)
    return Session(path, at, settings or Settings())


class Session:
    @explained()
    def __init__(self, path: Path, at: int | None, settings: Settings) -> None:
        log = LogFile(path)
        self._session = OpenSession.stored(log, settings, at)
        self.path = path
        self.header: Header = log.header
        self.settings = settings
        self.torn_tail = log.torn
        self.lost_events = log.damage.gaps
        """The first and last seq of each run of events that damage has cost."""
        warn_of_damage(path, log.damage)

    @property
    def id(self) -> str:
        return self.header.id

    @property
    def events(self) -> int:
        return self._session.state.position.next_seq

    @property
    def surface(self) -> list[int]:
        """The seqs of the messages that the model receives, in order."""
        return [node.seq for node in self._session.state.surface]

    @property
    def host_tokens(self) -> int:
        """Their sum by DSH's estimate."""
        return self._session.state.surface.tokens

    @property
    def pending(self) -> Shake | None:
        return self._session.replay.shakes.pending

    @property
    def operations(self) -> list[Operation]:
        return list(map(Operation.of, self._session.replay.operations))

    def shakes_at(self, seq: int) -> tuple[Shake, ...]:
        """Every shake as it stood after that event."""
        return self._session.replay.store.load(Shakes, at=seq).all

    @explained()
    def map(self) -> ContextMap:
        return context_map(self._session.next_step())

    def show(self) -> Context:
        """The messages that the model receives, in order and in full."""
        return context(self._session)

    def transcript(self, *, reasoning: bool = True, tool_output: bool = True) -> Transcript:
        """Every message as it was first logged, whatever has been shaken, pruned or summarised since."""
        return transcript(self._session, reasoning=reasoning, tool_output=tool_output)

    def removed(self) -> Removed:
        """Each original text that has left the context, with its ref and the operation that took it."""
        return removed(self._session)

    @explained()
    def preview(self, *, deep: bool = False) -> Preview:
        return shakes.preview(self._session, Mode.DEEP if deep else Mode.PLAIN)

    @explained()
    def read(self, ref: str, *, lines: str = "") -> str:
        """The text behind a ref, verified: all of it, or `lines` such as "120-160" or "-50"."""
        return recall.read(self._session, ref, lines)

    @explained()
    def search(
        self,
        query: str,
        *,
        regex: bool = False,
        source: str = "",
        turns: str | int = "",
        ref: str = "",
        limit: int | None = None,
        skip: int = 0,
    ) -> Hits:
        """Over all that has left the context: literal hits, newest first, or else the best by words."""
        asked = Query(query, regex, Filters(source, str(turns), ref), limit, skip)
        return with_hint(recall.search(self._session, asked), asked)

    @explained()
    def verify(self) -> Verification:
        """Check the whole file as it is now."""
        return verify_log(LogFile(self.path), explain)
