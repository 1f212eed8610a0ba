"""`dsh-ebb search --all` from the command line, over many distinct sessions."""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

import zstandard

from benchmarks import support
from benchmarks.support import duration
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.index.file import CACHE_VARIABLE
from tests.support.script import Script
from tests.testbed import generate
from tests.testbed.logs import write_log

WORKSPACES = 20
REPEATS = 5


def store(home: Path, size: int, chinese: float, seed: int) -> int:
    """Write one session, and return the size of its JSON."""
    rows = generate(size, seed, chinese=chinese)
    write_log(home, f"s{seed}", rows, cwd=f"/projects/{seed % WORKSPACES}", compressed=True)
    return sum(len(json.dumps(row, ensure_ascii=False, separators=(",", ":")).encode()) + 1 for row in rows)


def search(home: Path, *arguments: str) -> tuple[float, float]:
    """The seconds that the command took, and its peak memory in MB."""
    started = time.perf_counter()
    line = [sys.executable, "-m", "dsh_ebb.cli", "search", "--home", str(home), *arguments]
    environment = support.users_environment()
    command = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(command.pid, 0)
    if status:
        raise RuntimeError(f"{arguments} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1000


def add_a_turn(log: Path) -> None:
    script = Script(LogFile(log).rows())
    length = len(script.rows)
    lines = (f"{json.dumps(row)}\n" for row in script.turn("One more question.").rows[length:])
    with log.open("ab") as file:
        file.write(zstandard.compress("".join(lines).encode()))


def main() -> None:
    parser = support.options(__doc__, "100k")
    parser.add_argument("--sessions", type=int, default=1000)
    parser.add_argument("--keep", type=Path, help="a folder for the sessions, which a later run uses again")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="dsh-ebb-bench-") as scratch:
        home, cache = args.keep or Path(scratch, "home"), Path(scratch, "cache")
        os.environ[CACHE_VARIABLE] = str(cache)
        if not (record := home / "json-bytes").exists():
            with ProcessPoolExecutor() as pool:
                seeds = range(args.seed, args.seed + args.sessions)
                record.write_text(
                    str(sum(pool.map(partial(store, home, args.sizes[0], args.chinese), seeds)))
                )
        elapsed, memory = search(home, "--all", "nonesuch")
        size = sum(file.stat().st_size for file in cache.iterdir())
        rows = [
            [
                "The first search, which builds the index",
                f"{elapsed:.0f} s, {memory:.0f} MB",
                "120 s, 500 MB",
            ],
            [
                "The index, against the logs' JSON",
                f"{size / int(record.read_text()):.2f}x ({size / 1e6:.0f} MB)",
                "1x",
            ],
        ]
        searches = {name: ["--all", query] for name, query in support.QUERIES.items()}
        searches["ranked words, in one workspace"] = [
            "--workspace",
            "/projects/3",
            support.QUERIES["ranked words"],
        ]
        for name, arguments in searches.items():
            rows.append(
                [
                    f"Later: {name}",
                    duration(median(search(home, *arguments)[0] for _ in range(REPEATS))),
                    "500 ms",
                ]
            )
        add_a_turn(next(home.rglob("*.zstd")))
        rows.append(["After one log has grown by a turn", duration(search(home, "--all", "question")[0]), ""])
        rows.append(
            ["A regex that matches nothing", duration(search(home, "--all", "--regex", "none.such")[0]), ""]
        )
    title = f"{args.sessions:,} sessions of {support.size_label(args.sizes[0])} tokens"
    support.print_table(title, ["", "Measured", "Target, at most"], rows)


if __name__ == "__main__":
    main()
