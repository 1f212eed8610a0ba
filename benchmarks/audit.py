"""Times the audit of a large home against merely parsing its logs, and sizes the report of a huge session."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median

import zstandard

from benchmarks import support
from benchmarks.support import (
    Bench,
    against,
    bench_for,
    command,
    duration,
    options,
    print_by_size,
    print_table,
    prompt,
    seconds,
    size_label,
    token_count,
)
from dsh_ebb import audit_sessions, open_session, write_report
from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.dsh.messages import node_of
from dsh_ebb.infra.index.file import CACHE_VARIABLE
from tests.testbed import generate
from tests.testbed.logs import write_log

SHARES = (0.25, 0.5, 0.75, 1, 1.25, 2.25)
"""The sizes of the sessions that are copied, as shares of the mean."""
WORKSPACES = 20
TARGETS = {
    "First audit, command": "2x or less",
    "First audit, API": "2x or less",
    "Repeat, command": "under 0.05x",
    "Repeat, API": "under 0.05x",
}


def shaken_sessions(bench: Bench, size: int, args: argparse.Namespace) -> list[list[Json]]:
    """Each has had a plain shake and then a deep one on the real host."""
    host, sessions = bench.host("sdk-minimal", plugin=True), []
    for number, share in enumerate(SHARES):
        name = f"s{number}"
        rows = generate(round(size * share), args.seed + number, window=bench.window, chinese=args.chinese)
        host.store(name, rows)
        for line in ("/shake", "/shake deep"):
            command(host, name, line)
            prompt(host, name)
        host.close(name)
        sessions.append(list(LogFile(host.log_path(name)).rows()))
    host.stop()
    return sessions


def merely_parse(home: Path) -> None:
    decompressor = zstandard.ZstdDecompressor()
    for log in Home(home).logs():
        with decompressor.stream_reader(log.read_bytes(), read_across_frames=True) as text:
            for line in text.read().split(b"\n")[:-1]:
                json.loads(line)


def run_command(*arguments: str | Path) -> None:
    subprocess.run(
        [sys.executable, "-m", "dsh_ebb.cli", *arguments],
        check=True,
        stdout=subprocess.DEVNULL,
        env=support.users_environment(),
    )


def measure_audit(size: int, args: argparse.Namespace) -> dict[str, str]:
    with bench_for(size) as bench:
        home, cache = bench.folder / "home", bench.folder / "cache"
        os.environ[CACHE_VARIABLE] = str(cache)
        sessions = shaken_sessions(bench, size, args)
        for number in range(args.sessions):
            rows, cwd = sessions[number % len(sessions)], f"/projects/{number % WORKSPACES}"
            write_log(home, f"session-{number}", rows, cwd=cwd, compressed=True)
        ways = {
            "command": lambda: run_command("audit", "--json", "--home", home),
            "API": lambda: audit_sessions(home=home),
        }
        parses, times = [], {name: list[float]() for name in TARGETS}
        for _ in range(args.rounds):
            parses.append(seconds(merely_parse, home))
            for way, audit in ways.items():
                shutil.rmtree(cache, ignore_errors=True)
                times[f"First audit, {way}"].append(seconds(audit))
                times[f"Repeat, {way}"] += [seconds(audit) for _ in range(3)]
        return {
            "Operations": f"{len(audit_sessions(home=home).operations):,}",
            "Decompress and parse": duration(median(parses)),
            **{name: against(median(taken), median(parses)) for name, taken in times.items()},
            "`dsh-ebb --help`, for scale": duration(median(seconds(run_command, "--help") for _ in range(3))),
        }


def pruned_at_every_step(rows: list[Json]) -> list[Json]:
    """The same session, in which each step's last result is cut short: an operation for every step."""
    pruned = list[Json]()

    def add(row: Json) -> None:
        pruned.append(row | {"seq": len(pruned)})

    for row in rows:
        if row["type"] == "step/end" and (result := pruned[-1])["type"] == "tool/result":
            seq, tokens = result["seq"], node_of(0, result["data"]["message"]).tokens
            span = {"shadowedRange": {"start": seq, "end": seq}, "shadowedSeqs": [seq]}
            price = span | {"shadowedTokenCount": tokens}
            add({"type": "compaction/prune", "time": row["time"], "data": price})
            message = result["data"]["message"] | {"content": [{"type": "text", "text": "[pruned]"}]}
            over = {"surfaceOp": {"op": "replace", "startSeq": seq, "endSeq": seq}, "sourceEventSeqs": [seq]}
            add(result | over | {"data": result["data"] | {"message": message}})
        add(row | {"sourceEventSeqs": [len(pruned) - 1]} if row["type"] == "tool/result" else row)
    return pruned


def measure_report(size: int, args: argparse.Namespace) -> list[str]:
    with bench_for(size) as bench:
        rows = pruned_at_every_step(bench.session(size, args))
        log = write_log(bench.folder, "huge", rows, cwd="/projects/0", compressed=True)
        page = bench.folder / "report.html"
        taken = seconds(run_command, "report", log, "--output", page, "--home", bench.folder)
        sizes = page.stat().st_size, write_report(log, page, with_text=True)
        operations = f"{len(open_session(log).operations):,}"
        return [size_label(size), operations, duration(taken), *(f"{size / 1e6:.2f} MB" for size in sizes)]


def main() -> None:
    parser = options(__doc__, "100k")
    parser.add_argument("--sessions", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--report-sizes", nargs="*", type=token_count, default=[1_000_000, 10_000_000])
    args = parser.parse_args()
    columns = {size: measure_audit(size, args) for size in args.sizes}
    print_by_size(f"Audit of {args.sessions:,} sessions, by their mean tokens", columns, ("Target", TARGETS))
    header = "Tokens", "Operations", "Command", "Size", "With text"
    reports = [measure_report(size, args) for size in args.report_sizes]
    print_table("Report", header, reports, "The target at 10M tokens is under 2 MB.")


if __name__ == "__main__":
    main()
