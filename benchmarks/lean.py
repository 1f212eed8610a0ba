"""`auto: lean` against `auto: false`: the input cost, with re-reads charged."""

import argparse
from pathlib import Path

from benchmarks import support
from dsh_ebb import Settings, estimate_cost
from dsh_ebb.domain.pressure.host import HostFacts
from dsh_ebb.infra.dsh.recording import Recording
from dsh_ebb.infra.dsh.rows import Header
from dsh_ebb.services.cost import unattended
from dsh_ebb.services.rerun import Rerun
from tests.testbed import generate

RATIOS = (50, 10)
FEWEST, MOST = 30, 1000
_TOKENS_FOR_THE_MOST = 3_000_000
METHOD = f"""\
A generated session is priced as if it had ended after each of its requests from {FEWEST} to {MOST:,}.
It never fills its window."""


def costs_so_far(recording: Recording, mode: bool | str, ratio: float) -> list[float]:
    """After each recorded request."""
    settings = unattended(Settings(cachePriceRatio=ratio), mode)
    rerun, costs = Rerun(recording, settings, HostFacts(), 4 * _TOKENS_FOR_THE_MOST), []
    for moment in rerun.run():
        if moment.row["type"] == "assistant/message":
            costs.append(rerun.tally.bill.cost(ratio))
        if len(costs) == MOST:
            break
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", nargs="?", type=Path)
    parser.add_argument("--sessions", type=int, default=20, help="how many to generate (default: 20)")
    parser.add_argument("--seed", type=int, default=0, help="of the first")
    args = parser.parse_args()
    rows = []
    for ratio in RATIOS if args.log else ():
        modes = estimate_cost(args.log, ratio=ratio).modes
        context = modes["lean"].mean_context / modes["false"].mean_context
        rows.append([f"The log, a miss costing {ratio} hits", f"{modes['lean'].relative:.3f}x"])
        rows.append(["- its mean context", f"{context:.3f}x"])
    shares: dict[int, list[list[float]]] = {ratio: [] for ratio in RATIOS}
    for seed in range(args.seed, args.seed + args.sessions):
        recording = Recording.of(generate(_TOKENS_FOR_THE_MOST, seed), Header())
        for ratio in RATIOS:
            pairs = zip(*(costs_so_far(recording, mode, ratio) for mode in ("lean", False)), strict=True)
            shares[ratio].append([lean / off for lean, off in pairs][FEWEST - 1 :])
    for ratio, sessions in shares.items() if args.sessions else ():
        rows.append([f"Generated, the worst ending, at {ratio}", f"{max(map(max, sessions)):.3f}x"])
        longest = max(session[-1] for session in sessions)
        rows.append(
            [f"- the worst after {min(map(len, sessions)) + FEWEST - 1:,} requests", f"{longest:.3f}x"]
        )
    support.print_table("Lean against false", ["", "Ratio"], rows, METHOD)


if __name__ == "__main__":
    main()
