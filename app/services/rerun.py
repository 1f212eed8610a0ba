"""Running a recorded conversation again under other settings. Every shake is the engine's own decision."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.conversation import events
from dsh_ebb.domain.conversation.calls import arguments_of, subject_of
from dsh_ebb.domain.conversation.nodes import Node, total_tokens
from dsh_ebb.domain.conversation.paths import resolve
from dsh_ebb.domain.pressure.host import HostFacts
from dsh_ebb.domain.pressure.ledger import Bill
from dsh_ebb.domain.settings import Settings
from dsh_ebb.domain.settings.config import Config
from dsh_ebb.infra.dsh.recording import Moment, Recording, is_answer, rereading, window_rows, with_usage
from dsh_ebb.infra.replay import Replay
from dsh_ebb.services import steps
from dsh_ebb.services.session import OpenSession


@dataclass
class Tally:
    """In tokens by DSH's estimate, or in requests."""

    bill: Bill = field(default_factory=Bill)
    requests: int = 0
    peak: int = 0
    over_budget: int = 0
    cache_breaks: int = 0
    rereads: int = 0


class Rerun:
    def __init__(
        self, recording: Recording, settings: Settings, facts: HostFacts, window: int | None
    ) -> None:
        """`window` takes the place of the logged one, with a twelfth of it kept for the answer."""
        self.replay = Replay(header=recording.header)
        self.tally = Tally()
        self.has_reached_line = False
        self._recording, self._config, self._facts, self._window = recording, Config(settings), facts, window
        self._configuring: Json | None = None
        self._file_texts: dict[str, tuple[Node, str]] = {}
        """For each file, the last message that held its text."""
        self._cached_tokens = self._cached_through = self._removals_seen = 0

    def session(self) -> OpenSession:
        return OpenSession(self.replay, self._config, self._facts)

    def run(self) -> Iterator[Moment]:
        """Yields each moment once it has been played."""
        self._impose_window()
        for number, moment in enumerate(self._recording.moments):
            if number == self._recording.first_own:
                self.tally = Tally()
            self._play(moment)
            yield moment
        if self._recording.first_own == len(self._recording.moments):
            self.tally = Tally()

    def before_step(self) -> None:
        while isinstance(steps.before_step(session := self.session()), steps.AskAgain):
            self.append(write.row for write in session.writes)

    def append(self, rows: Iterable[Json]) -> None:
        self.replay.feed(row | {"seq": self.replay.state.position.next_seq} for row in rows)

    def _play(self, moment: Moment) -> None:
        match moment.event:
            case events.MessageAppended(node=answer) if is_answer(moment.event):
                is_miss = moment.missed_outright
                for file in self._files_to_reread(answer):
                    self._reread(file, is_miss)
                    is_miss = False
                self._request(moment.row, is_miss)
            case events.MessageAppended():
                self.append([moment.row])
                self._note_file_text()
            case events.StepStarted():
                self.before_step()
                self.append([moment.row])
            case events.RequestConfigured() | events.WindowAnnounced():
                if isinstance(moment.event, events.RequestConfigured):
                    self._configuring = moment.row
                self.append([moment.row])
                self._impose_window()
            case _:
                self.append([moment.row])

    def _impose_window(self) -> None:
        if self._window:
            self.append(window_rows(self._configuring, self._window, self._window // 12))

    def _request(self, answer: Json, is_miss: bool) -> None:
        """A hit is the run of whole messages that the request shares with the start of the one before."""
        state, tally = self.replay.state, self.tally
        tokens, hit = state.meter.tool_tokens + state.surface.tokens, self._cached_tokens
        if len(state.recall.removed) > self._removals_seen:
            unchanged = takewhile(lambda node: node.seq < self._cached_through, state.surface)
            hit = state.meter.tool_tokens + total_tokens(unchanged)
            tally.cache_breaks += 1
        hit = 0 if is_miss else min(hit, tokens)
        gauge = self.session().this_step().gauge
        self.has_reached_line |= gauge.at_line
        tally.bill.add(tokens, tokens - hit)
        tally.requests += 1
        tally.peak = max(tally.peak, tokens)
        tally.over_budget += tokens > (gauge.capacity or tokens)
        self._cached_tokens, self._cached_through = tokens, state.position.next_seq
        self._removals_seen = len(state.recall.removed)
        self.append([with_usage(answer, tokens - hit, hit)])

    def _files_to_reread(self, answer: Node) -> list[str]:
        """Those that it edits, and whose text has left the context."""
        edits = (subject_of(call) for call in answer.calls if not _whole_file_in(arguments_of(call)))
        files = dict.fromkeys(self._file(edit.path) for edit in edits if edit.is_file_write)
        return [f for f in files if f in self._file_texts and not self._file_texts[f][0].on_surface]

    def _reread(self, file: str, is_miss: bool) -> None:
        """It takes a request of its own, and the file is then in the context again."""
        call, result = rereading(
            f"reread-{self.replay.state.position.next_seq}", file, self._file_texts[file][1]
        )
        self.tally.rereads += 1
        self._request(call, is_miss)
        self.append([result])
        self._note_file_text()

    def _note_file_text(self) -> None:
        result = self.replay.state.surface.last
        if not result or not result.call or not result.caller or result.is_error:
            return
        subject = subject_of(result.call)
        if subject.path and (subject.tool.lower() == "read" or subject.action == "view"):
            self._file_texts[self._file(subject.path)] = result, result.words
        elif subject.is_file_write and (text := _whole_file_in(arguments_of(result.call))):
            self._file_texts[self._file(subject.path)] = result.caller, text

    def _file(self, path: str) -> str:
        return resolve(path, self.replay.state.surface.workspace)


def _whole_file_in(arguments: Json) -> str:
    return str(arguments.get("content") or arguments.get("file_text") or "")
