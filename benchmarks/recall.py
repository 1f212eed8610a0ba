"""How much one search gives back after a deep shake, on the real host, for a log and its questions."""

import argparse
import json
from collections import Counter
from pathlib import Path
from statistics import mean

from benchmarks import support
from benchmarks.support import command, first_request_tokens, prompt, tool
from dsh_ebb import open_session
from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.conversation.tokens import text_tokens
from dsh_ebb.infra.dsh.logfile import LogFile
from tests.testbed import Host

SESSION = "recall"
READ_LENGTH = 14_000
METHOD = """\
A question counts if the rendering of one `context_search` for its `query` holds an `evidence` string, with
white space ignored. Tokens are DSH's estimate. The read is of the removed result nearest to 14,000
characters."""


def holds(rendering: str, evidence: str) -> bool:
    return "".join(evidence.split()) in "".join(rendering.split())


def requests_to_read(host: Host, ref: str) -> int:
    requests, offset = 0, 0
    while offset is not None:
        offset = json.loads(tool(host, SESSION, "shake_read", ref=ref, offset=offset).value)["nextOffset"]
        requests += 1
    return requests


def result_nearest(host: Host, length: int) -> tuple[str, int]:
    items = open_session(host.log_path(SESSION)).removed().items
    results = {item.ref: item.length or 0 for item in items if item.kind == "result" and item.ref}
    return min(results.items(), key=lambda result: abs(result[1] - length))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("questions", type=Path, help="a JSON list of {query, evidence: [text], kind}")
    args = parser.parse_args()
    questions: list[Json] = json.loads(args.questions.read_bytes())
    stored = open_session(args.log)
    with support.bench_for(stored.host_tokens) as bench:
        host = bench.host("sdk", plugin=True)
        added = first_request_tokens(host) - first_request_tokens(bench.host("sdk", plugin=False))
        host.store(SESSION, LogFile(args.log).rows())
        command(host, SESSION, "/shake deep")
        prompt(host, SESSION)
        host.flush(SESSION)
        [shake] = open_session(host.log_path(SESSION)).operations[-1:]
        renderings = [tool(host, SESSION, "context_search", query=q["query"]).text for q in questions]
        ref, length = result_nearest(host, READ_LENGTH)
        requests = requests_to_read(host, ref)

    found = [[holds(text, e) for e in q["evidence"]] for q, text in zip(questions, renderings, strict=True)]
    kinds = Counter(question.get("kind", "") for question in questions)
    answered = Counter(q.get("kind", "") for q, flags in zip(questions, found, strict=True) if any(flags))
    rows = [
        ["Questions with evidence in the first search", f"{answered.total()} of {len(questions)}"],
        *([f"- {kind}", f"{answered[kind]} of {count}"] for kind, count in kinds.items() if kind),
        ["Questions with all their evidence there", f"{sum(map(all, found))} of {len(questions)}"],
        ["Tokens in that rendering, on average", f"{mean(map(text_tokens, renderings)):,.0f}"],
        [f"Requests to read a result of {length:,} characters", str(requests)],
        ["Tokens left by the deep shake", f"{stored.host_tokens - shake.tokens_freed:,}"],
        ["Tokens that our tools and prompt add to a request", f"{added:,}"],
    ]
    support.print_table("Recall after a deep shake", ["", args.log.parent.name], rows, METHOD)


if __name__ == "__main__":
    main()
