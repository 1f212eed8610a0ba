"""A shake's cost in time, log and memory, against a warm bare host opening the same session."""

import argparse
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks import support
from benchmarks.support import QUERIES, against, command, duration, prompt, seconds, tool
from dsh_ebb.demo.wire import compact
from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.conversation.refs import REF
from tests.testbed import Host, Request

MODES = {"plain": "/shake", "deep": "/shake deep"}
CALLS = 7
WARM_UP = "warm-up"
WARM_UP_TOKENS = 1_000_000

SHAKE = "Command straight after opening"
NEXT_PROMPT = "Next prompt to its model request"
READ = "One `shake_read` page"
GROWTH = "Log growth, without the repeated `meta`"
BOOKKEEPING = "Bookkeeping messages that the model sees"
MEMORY = "Engine's peak memory / its limit"
TARGETS = {
    SHAKE: "1.0x at 1M and 10M",
    NEXT_PROMPT: "3x at 1M and 10M",
    READ: "0.05x at 1M",
    GROWTH: "+6% at 1M (plain)",
    BOOKKEEPING: "0",
    MEMORY: "100 MB + twice the log's JSON",
}
METHOD = """\
Ratios are to the bare host's opening, and each figure is a median. Every host first does the same work
once, untimed, so it is warm and its engine is running. Each sample opens a new copy of the log from disk.

A command is timed from the moment that the SDK's `resume_session` returns until it has answered and been
saved. Tools are timed inside the host. Log growth is in JSON bytes, beyond what the bare host logs for
the same prompt. A bookkeeping message is a text in the request that is neither in the bare host's request
nor a replacement for removed text."""


@dataclass(frozen=True)
class Sample:
    opening: float
    command: float
    next_prompt: float
    appended_bytes: int
    request_tokens: int
    unreplaced_texts: Counter[str]
    read: float


def json_bytes(rows: list[Json]) -> int:
    return sum(len(compact(row).encode("utf-8", "surrogatepass")) + 1 for row in rows)


def take_sample(host: Host, session: str, rows: list[Json], line: str | None) -> Sample:
    host.store(session, rows)
    opening = seconds(host.open if session == WARM_UP else host.resume_in_sdk, session)
    answering = seconds(command, host, session, line) if line else 0
    next_prompt = prompt(host, session)
    request, appended = host.model.requests[0], host.events(session, len(rows))
    replacements = [event["data"] for event in appended if isinstance(event.get("surfaceOp"), dict)]
    for data in replacements:
        data.pop("meta", None)
    stand_ins = {block.get("text") for data in replacements for block in data.get("content", ())}
    texts = Counter(text for text in texts_beside_replies(request) if text not in stand_ins)
    read = page_seconds(host, session, request) if line else 0
    return Sample(opening, answering, next_prompt, json_bytes(appended), request.tokens, texts, read)


def texts_beside_replies(request: Request) -> list[str]:
    contents = (message["content"] for message in request.messages if message["role"] != "assistant")
    blocks = (block for c in contents for block in ([{"text": c}] if isinstance(c, str) else c))
    return [block["text"] for block in blocks if "text" in block]


def page_seconds(host: Host, session: str, request: Request) -> float:
    refs = REF.findall(request.text)
    spread = refs[:: max(1, len(refs) // CALLS)]
    return median(tool(host, session, "shake_read", ref=ref).elapsed_ms for ref in spread) / 1000


def recall_seconds(host: Host, session: str, when: str) -> dict[str, list[float]]:
    calls: dict[str, tuple[str, Json]] = {"`context_map`": ("context_map", {})}
    calls |= {f"`context_search`, {kind}": ("context_search", {"query": q}) for kind, q in QUERIES.items()}
    return {
        f"{label}, {when}": [tool(host, session, name, **arguments).elapsed_ms / 1000 for _ in range(CALLS)]
        for label, (name, arguments) in calls.items()
    }


def engine_peak_mb(host: Host) -> str:
    """Only Linux tells a process's peak to another."""
    for listing in Path(f"/proc/{host.pid}/task").glob("*/children"):
        for child in (Path("/proc", pid) for pid in listing.read_text().split()):
            peak = re.search(r"VmHWM:\s*(\d+)", (child / "status").read_text())
            if peak and b"dsh_ebb.engine" in (child / "cmdline").read_bytes():
                return f"{int(peak[1]) * 1024 / 1e6:.0f}"
    return "unknown"


def shake_column(own: list[Sample], bare: list[Sample], log_bytes: int, peak_mb: str) -> dict[str, str]:
    baseline = median(sample.opening for sample in bare)
    both = median(sample.opening + sample.command for sample in own)
    return {
        "Bare host opens the session": duration(baseline),
        "Opening and command together": against(both, baseline),
        SHAKE: against(median(sample.command for sample in own), baseline),
        NEXT_PROMPT: against(median(sample.next_prompt for sample in own), baseline),
        "The same on the bare host": against(median(sample.next_prompt for sample in bare), baseline),
        READ: against(median(sample.read for sample in own), baseline),
        GROWTH: f"{(own[-1].appended_bytes - bare[-1].appended_bytes) / log_bytes:+.1%}",
        BOOKKEEPING: str((own[-1].unreplaced_texts - bare[-1].unreplaced_texts).total()),
        MEMORY: f"{peak_mb} / {100 + 2 * log_bytes / 1e6:.0f} MB",
        "Request, against the bare host's": f"{own[-1].request_tokens / bare[-1].request_tokens - 1:+.0%}",
    }


def measure(size: int, args: argparse.Namespace) -> dict[str, dict[str, str]]:
    """A column for each mode's table, and one for recall."""
    with support.bench_for(size) as bench:
        rows = bench.session(size, args)
        hosts = {mode: bench.host(args.profile, plugin=mode in MODES) for mode in ("bare", *MODES)}
        warm_up = bench.session(min(size, WARM_UP_TOKENS), args)
        for mode, host in hosts.items():
            take_sample(host, WARM_UP, warm_up, MODES.get(mode))
            host.close(WARM_UP)

        samples, recall = defaultdict[str, list[Sample]](list), dict[str, list[float]]()
        peaks: dict[str, str] = {}
        for repeat in range(args.repeats or (3 if size <= 1_000_000 else 1)):
            for mode, host in hosts.items():
                session = f"copy-{repeat}"
                samples[mode].append(take_sample(host, session, rows, MODES.get(mode)))
                if mode == "deep" and not recall:
                    recall = recall_seconds(host, session, "after a deep shake")
                # Later copies stay open beside the first, and would count against its limit.
                peaks.setdefault(mode, engine_peak_mb(host))
        log_bytes = json_bytes(rows)
        columns = {
            mode: shake_column(samples[mode], samples["bare"], log_bytes, peaks[mode]) for mode in MODES
        }

        hosts["plain"].store("unshaken", rows)
        command(hosts["plain"], "unshaken", "/shake status")  # Waits for the sync, which is timed above.
        recall = recall_seconds(hosts["plain"], "unshaken", "before any shake") | recall
    baseline = median(sample.opening for sample in samples["bare"])
    columns["recall"] = {
        name: f"{against(times[0], baseline)} / {against(median(times), baseline)}"
        for name, times in recall.items()
    }
    return columns


def _recall_target(name: str) -> str:
    """A miss is ranked by words too."""
    return "0.5x at 1M, and 1 s at first" if "ranked" in name or "miss" in name else "0.2x at 1M"


def main() -> None:
    parser = support.options(__doc__, "100k 1M 10M")
    parser.add_argument("--profile", choices=("sdk", "sdk-minimal"), default="sdk")
    parser.add_argument("--repeats", type=int, help="samples for each median (default: 3, and 1 above 1M)")
    args = parser.parse_args()
    results = {size: measure(size, args) for size in args.sizes}
    for mode, line in MODES.items():
        columns = {size: result[mode] for size, result in results.items()}
        support.print_by_size(f"`{line}` on {args.profile}", columns, ("Target, at most", TARGETS))
    recall = {size: result["recall"] for size, result in results.items()}
    targets = {name: _recall_target(name) for name in recall[args.sizes[0]]}
    support.print_by_size("Map and search: first call / median", recall, ("Target, at most", targets))
    print(METHOD)


if __name__ == "__main__":
    main()
