"""What the plugin adds to an ordinary step, in time and in tokens."""

import argparse
from itertools import cycle, islice, permutations
from statistics import median

from benchmarks import support
from benchmarks.support import against, duration, first_request_tokens, prompt, seconds
from tests.testbed import Host, Reply, emit

SESSION = "steps"
WARM_UP_TURNS = 3
OUTPUT_CHARS = 2000
METHOD = """\
Three live hosts hold the same session and take two-step turns in a rotating order. A step is a turn's
wall time, less the scripted model's, over its requests; figures are medians. The second bare host shows
the noise."""


def step_seconds(host: Host, turn: int) -> float:
    host.model.queue(Reply(calls=[emit(OUTPUT_CHARS, seed=turn)]), Reply("Done."))
    elapsed = seconds(prompt, host, SESSION)
    requests = host.model.requests
    in_model = sum(request.answered - request.arrived for request in requests if request.answered)
    return (elapsed - in_model) / len(requests)


def measure(profile: str, size: int, args: argparse.Namespace) -> tuple[list[str], int]:
    """The cells of a row, and the tokens that the plugin adds to a request."""
    with support.bench_for(size) as bench:
        # At this price lean keeps its accounts but never shakes, which would give its host a smaller context.
        config = {"auto": args.auto, "cachePriceRatio": 10**9}
        hosts = bare, _, plugged = [bench.host(profile, plugin=on, **config) for on in (False, False, True)]
        fixed_cost = first_request_tokens(plugged) - first_request_tokens(bare)
        rows = bench.session(size, args)
        for host in hosts:
            host.store(SESSION, rows)
        times: dict[Host, list[float]] = {host: [] for host in hosts}
        for turn, order in enumerate(islice(cycle(permutations(hosts)), WARM_UP_TURNS + args.turns)):
            for host in order:
                times[host].append(step_seconds(host, turn))
    baseline, control, with_plugin = (median(times[host][WARM_UP_TURNS:]) for host in hosts)
    return [duration(baseline), against(control, baseline), against(with_plugin, baseline)], fixed_cost


def main() -> None:
    parser = support.options(__doc__, "100k 1M")
    parser.add_argument("--profiles", nargs="+", default=["sdk", "sdk-minimal"])
    parser.add_argument("--turns", type=int, default=18, help="timed turns on each host")
    parser.add_argument("--auto", default="rescue", help="the plugin's mode (default: rescue)")
    args = parser.parse_args()
    rows, costs = [], {}
    for profile in args.profiles:
        for size in args.sizes:
            cells, costs[profile] = measure(profile, size, args)
            rows.append([profile, support.size_label(size), *cells, "1.05x"])
    header = ["Profile", "Tokens", "Bare", "Second bare host", "With dsh-ebb", "Target, at most"]
    support.print_table("One step", header, rows, METHOD)
    support.print_table(
        "Tool schemas and prompt text",
        ["Profile", "Tokens added to a request", "Target, at most"],
        ([profile, str(cost), "800"] for profile, cost in costs.items()),
    )


if __name__ == "__main__":
    main()
