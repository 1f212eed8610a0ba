"""A session replayed step by step under each way of freeing context: its size, cache use and recall."""

from enum import Enum
from pathlib import Path

from benchmarks import support
from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.conversation.edits import RewriteResult
from dsh_ebb.domain.conversation.events import MessageAppended, TurnEnded
from dsh_ebb.domain.pressure.host import HostCompaction, HostFacts
from dsh_ebb.domain.pressure.relief import host_would_compact
from dsh_ebb.domain.settings import Settings
from dsh_ebb.domain.shake.plans import Mode
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.dsh.recording import Recording
from dsh_ebb.infra.dsh.rows import Header
from dsh_ebb.services import recall, shakes
from dsh_ebb.services.cost import unattended
from dsh_ebb.services.rerun import Rerun
from tests.testbed import generate

HEADER = (
    "Strategy",
    "Peak context",
    "Requests over budget",
    "Cache-missed",
    "Cache-hit",
    "Cache breaks",
    "Re-reads",
    "Input cost",
    "Read back with dsh-ebb",
)
METHOD = """\
{requests:,} requests in a window of {window:,} tokens, with a budget of {budget:,}. The commands run at
each idle moment past the line ({line:,}), `auto` as the engine decides, and the pruner before each step
past the host's threshold ({threshold:,}). The host's summary is left out, and a request over budget is
counted as if served.

Tokens are the host's estimate of the messages. A hit is the run of whole messages that a request shares
with the start of the one before; input cost prices a miss at {ratio:g} hits. Each original text that left
the context, in whole or part, is read back by its ref and compared with the log. Without dsh-ebb the
model can read back none of what the pruner cut, since the stock profiles give it no tool for the log."""


class Strategy(Enum):
    NOTHING = "nothing"
    PRUNER = "the host's pruner"
    PLAIN = "`/shake`"
    DEEP = "`/shake deep`"
    RESCUE = "`auto: rescue`"
    AUTO = "`auto: true`"
    LEAN = "`auto: lean`"


_AUTO: dict[Strategy, bool | str] = {Strategy.RESCUE: "rescue", Strategy.AUTO: True, Strategy.LEAN: "lean"}
_COMMANDS = {Strategy.PLAIN: Mode.PLAIN, Strategy.DEEP: Mode.DEEP}


class Trial(Rerun):
    """A rerun in which the user, or the host's pruner, may act too."""

    def __init__(self, recording: Recording, strategy: Strategy, window: int, pruned: dict[str, str]) -> None:
        facts = HostFacts(compaction=HostCompaction(headroom_tokens=window // 12))
        super().__init__(recording, unattended(Settings(), _AUTO.get(strategy, False)), facts, window)
        self._strategy, self._pruned = strategy, pruned

    def before_step(self) -> None:
        session = self.session()
        if self._strategy is Strategy.PRUNER and host_would_compact(session.next_step()):
            results = (
                n for n in session.state.surface if n.message_id in self._pruned and not n.first_logged
            )
            session.commit([RewriteResult(node, {0: self._pruned[node.message_id]}) for node in results])
            self.append(write.row for write in session.writes)
        super().before_step()

    def when_idle(self) -> None:
        session, mode = self.session(), _COMMANDS.get(self._strategy)
        if mode and session.next_turn().gauge.at_line and not self.replay.shakes.pending:
            shakes.schedule(session, mode, is_idle=True)
            self.append(write.row for write in session.writes)

    def read_back(self, recording: Recording) -> tuple[int, int]:
        """The characters of the recorded texts that left the context, and of those that read back exactly."""
        session = self.session()
        gone = {node.message_id for node in session.state.recall.removed}
        nodes = (m.event.node for m in recording.moments if isinstance(m.event, MessageAppended))
        parts = [part for node in nodes if node.message_id in gone for part in node.parts]
        exact = (part for part in parts if recall.read(session, part.ref) == part.text)
        return sum(part.length for part in parts), sum(part.length for part in exact)


def pruned_by_host(rows: list[Json]) -> dict[str, str]:
    """What the real pruner makes of each result. It judges each alone, so one pass serves every step."""
    # A session has fewer tokens than its events have characters.
    with support.bench_for(len(str(rows))) as bench:
        host = bench.host("sdk", plugin=False)
        host.store("recorded", rows)
        host.prune("recorded")
        support.prompt(host, "recorded")
        events = host.events("recorded", len(rows))
    messages = (event["data"]["message"] for event in events if event["type"] == "tool/result")
    return {m["id"]: "".join(block.get("text", "") for block in m["content"]) for m in messages}


def tabulate(title: str, rows: list[Json], window: int) -> None:
    recording, pruned, ratio = (
        Recording.of(rows, Header()),
        pruned_by_host(rows),
        Settings().cache_price_ratio,
    )
    table, costs = [], {}
    for strategy in Strategy:
        trial = Trial(recording, strategy, window, pruned)
        for moment in trial.run():
            if isinstance(moment.event, TurnEnded):
                trial.when_idle()
        tally, (removed, readable) = trial.tally, trial.read_back(recording)
        costs[strategy] = tally.bill.cost(ratio)
        counts = tally.peak, tally.over_budget, tally.bill.missed, tally.bill.hit, tally.cache_breaks
        cost = f"{costs[strategy] / costs[Strategy.NOTHING]:.2f}x"
        share = f"{readable / removed:.1%}" if removed else "-"
        table.append([strategy.value, *(f"{n:,}" for n in (*counts, tally.rereads)), cost, share])
    gauge = trial.session().next_turn().gauge
    limits = {"window": window, "budget": gauge.budget, "line": gauge.line, "threshold": gauge.host_threshold}
    requests = len(list(recording.own_usage()))
    support.print_table(title, HEADER, table, METHOD.format(requests=requests, ratio=ratio, **limits))


def main() -> None:
    parser = support.options(__doc__, "400k")
    parser.add_argument("log", nargs="?", type=Path, help="a log or session folder (default: generated)")
    parser.add_argument("--window", type=support.token_count, default="200k", help="default: 200k")
    args = parser.parse_args()
    if args.log:
        tabulate(args.log.name, list(LogFile(Home.locate(None).find(args.log)).rows()), args.window)
        return
    for size in args.sizes:
        rows = generate(size, args.seed, chinese=args.chinese)
        tabulate(f"A generated session of {support.size_label(size)} tokens", rows, args.window)


if __name__ == "__main__":
    main()
