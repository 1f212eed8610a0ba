"""A session replayed step by step under each way of freeing context: its size, cache use and recall."""

from pathlib import Path

from benchmarks import support
from benchmarks.rerun import Rerun, Strategy
from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.settings import Settings
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.infra.dsh.logfile import LogFile
from tests.testbed import generate

BOUNDARIES = {"turn/start", "turn/end", "step/start", "step/end", "tool/call"}
HEADER = (
    "Strategy",
    "Peak context",
    "Requests over budget",
    "Cache-missed",
    "Cache-hit",
    "Cache breaks",
    "Input cost",
    "Characters removed",
    "Read back with dsh-ebb",
)
METHOD = """\
{requests:,} requests in a window of {window:,} tokens, with a budget of {budget:,}. The commands run at
each idle moment past the line ({line:,}), `auto` as the engine decides, and the pruner before each step
past the host's threshold ({threshold:,}). The host's summary is left out, and a request over budget is
counted as if served.

Tokens are the host's estimate of the messages. A hit is the run of whole messages that a request shares
with the start of the one before; input cost prices a miss at {ratio:g} hits. Each original text that left
the context, in whole or part, is read through `shake_read` and compared with the log. Without dsh-ebb the
model can read back none of what the pruner cut, since the stock profiles give it no tool for the log."""


def conversation_in(rows: list[Json]) -> list[Json]:
    """Events as first logged, without earlier removals or the usage that was reported for them."""
    return [
        {"type": row["type"], "data": {key: value for key, value in row["data"].items() if key != "usage"}}
        | ({"surfaceOp": "append"} if "surfaceOp" in row else {})
        for row in rows
        if row["type"] in BOUNDARIES or row.get("surfaceOp") == "append"
    ]


def pruned_by_host(conversation: list[Json]) -> dict[str, list[Json]]:
    """What the real pruner makes of each result. It judges each alone, so one pass serves every step."""
    rows = [event | {"seq": seq, "time": seq} for seq, event in enumerate(conversation)]
    # A session has fewer tokens than its events have characters.
    with support.bench_for(len(str(rows))) as bench:
        host = bench.host("sdk", plugin=False)
        host.store("recorded", rows)
        host.prune("recorded")
        support.prompt(host, "recorded")
        events = host.events("recorded", len(rows))
    messages = (event["data"]["message"] for event in events if event["type"] == "tool/result")
    return {message["id"]: message["content"] for message in messages}


def tabulate(title: str, rows: list[Json], window: int) -> None:
    conversation = conversation_in(rows)
    pruned, ratio = pruned_by_host(conversation), Settings().cache_price_ratio
    table, costs = [], {}
    for strategy in Strategy:
        rerun = Rerun(strategy, window, pruned)
        rerun.run(conversation)
        tally, (removed, readable) = rerun.tally, rerun.read_back()
        costs[strategy] = tally.missed * ratio + tally.hit
        counts = tally.peak, tally.over_budget, tally.missed, tally.hit, tally.cache_breaks
        cost = f"{costs[strategy] / costs[Strategy.NOTHING]:.2f}x"
        recall = f"{readable / removed:.1%}" if removed else "-"
        table.append([strategy.value, *(f"{count:,}" for count in counts), cost, f"{removed:,}", recall])
    limits = {"window": window, "budget": rerun.budget, "line": rerun.line, "threshold": rerun.host_threshold}
    support.print_table(title, HEADER, table, METHOD.format(requests=tally.requests, ratio=ratio, **limits))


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
