"""Every command, tool, route and API call that reads a session, timed at each size to show how it grows."""

import argparse
import gc
import json
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from shutil import copytree
from statistics import median
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import dsh_ebb
from benchmarks import support
from benchmarks.support import QUERIES, command, duration, prompt, seconds, size_label, tool
from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.conversation.refs import REF
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.infra.index.file import CACHE_VARIABLE
from dsh_ebb.setup.install import install
from tests.browser import web_app
from tests.testbed import Call, Host, HostError, Reply, Request, ScriptedModel
from tests.testbed.summariser import compress_call

Timings = Iterator[tuple[str, float]]

WHOLE, PLAIN, DEEP = "whole", "plain", "deep"
"""One session three times: as generated, after a plain shake and a `compress`, and after a deep shake."""

UNDONE = "undone"
WARM_UP_TOKENS = 50_000
METHOD = """\
Each figure is the median of `--repeats` runs. Linear growth equals the ratio of the sizes. Maps and
previews run on the whole session, `compress` after a plain shake, and recall, verification and history
after a deep one. Tools are timed inside the host, and the CLI from the start of its process. A blank
`compress` means that the map offered nothing. `demo`, `install`, `uninstall`, `doctor` and `sdk_patch`
read no stored session, and are left out."""


def shakes_in_host(host: Host, rows: list[Json]) -> Timings:
    for session in (WHOLE, PLAIN, DEEP):
        host.store(session, rows)
    yield "Open, sync and `/shake status`", seconds(command, host, PLAIN, "/shake status")
    for line in ("/shake status", "/context-status", "/shake preview", "/shake deep preview"):
        yield f"`{line}`", seconds(command, host, PLAIN, line)
    yield "`/shake T1 preview`", seconds(command, host, PLAIN, "/shake T1 preview")
    for line in ("/shake pin T1", "/shake unpin T1"):
        yield f"`{line}`", seconds(command, host, PLAIN, line)
    yield "`context_map`", tool(host, PLAIN, "context_map").elapsed_ms / 1000
    for line in ("/shake", "/shake cancel"):
        yield f"`{line}`", seconds(command, host, PLAIN, line)
    command(host, PLAIN, "/shake")
    yield "Prompt to request, running a plain shake", prompt(host, PLAIN)
    yield from compress_in_host(host)
    host.close(PLAIN)

    command(host, DEEP, "/shake status")
    yield "`/shake deep`", seconds(command, host, DEEP, "/shake deep")
    yield "Prompt to request, running a deep shake", prompt(host, DEEP)


def compress_in_host(host: Host) -> Timings:
    """The model holds its request open meanwhile, so the call falls inside a step, as a real one does."""
    results = []

    def compress(request: Request) -> Reply:
        if arguments := compress_call(request.last_result, {"l0": "The work so far is done."}).arguments:
            results.append(tool(host, PLAIN, "compress", **arguments))
        return Reply("Done.")

    # A map counts as seen once the model has replied to it, so the call waits for a second one.
    look = Reply(calls=[Call("context_map")])
    host.model.queue(look, look, compress)
    first_seq = host.prompt(PLAIN, "Tidy up your context.").first_seq
    for result in results:
        if all(event["type"] != "compaction/summary" for event in host.events(PLAIN, first_seq)):
            raise HostError(f"compress was refused: {result.text}")
        yield "`compress`", result.elapsed_ms / 1000


def recall_in_host(host: Host, ref: str) -> Timings:
    yield "`shake_read`", tool(host, DEEP, "shake_read", ref=ref).elapsed_ms / 1000
    for kind, query in QUERIES.items():
        yield f"`context_search`, {kind}", tool(host, DEEP, "context_search", query=query).elapsed_ms / 1000
    yield (
        "`context_search`, a regex",
        tool(host, DEEP, "context_search", query="none.such", regex=True).elapsed_ms / 1000,
    )
    for name, line in {"/shake restore": f"/shake restore {ref}", "/shake undo": "/shake undo"}.items():
        yield f"`{name}`", seconds(command, host, DEEP, line)
        command(host, DEEP, "/shake cancel")
    host.fork(DEEP, UNDONE)
    host.close(DEEP)
    command(host, UNDONE, "/shake undo")
    yield "Prompt to request, running an undo", prompt(host, UNDONE)
    host.close(UNDONE)


def in_web_app(folder: Path, ref: str) -> Timings:
    """The routes, asked as a signed-in page asks them."""
    install(Home(folder), "web")
    with ScriptedModel() as model, web_app.serve(folder, model) as address:
        browser = build_opener(HTTPCookieProcessor(), ProxyHandler({}))
        browser.open(address).close()

        def post(route: str, session: str = DEEP, **body: object) -> Json:
            data = json.dumps({"session": session, **body}).encode()
            with browser.open(urljoin(address, f"/api/dsh-ebb/{route}"), data) as response:
                answer: Json = json.load(response)
            if "error" in answer:
                raise HostError(f"{route} {body} failed: {answer['error']}")
            return dict(answer.get("view", answer))

        post("status")
        yield "`status`", seconds(post, "status")
        yield "`check`", seconds(post, "check")
        for name in ("`look` with no agent, first", "`look` with no agent, again"):
            yield name, seconds(partial(post, "look", WHOLE, name="now"))
        yield "`estimate`", seconds(post, "estimate", WHOLE)
        for session in (WHOLE, PLAIN, DEEP):
            post("shake", session, input="status")
        for look in ("now", "offers", "inOrder", "largest", "pinned"):
            yield f"`look` {look}", seconds(partial(post, "look", WHOLE, name=look))
        yield "`look` turn", seconds(partial(post, "look", WHOLE, name="turn", target="T1"))
        asked = {"target": ref, "query": QUERIES["ranked words"]}
        for look, session, rest in (
            ("chat", DEEP, {}),
            ("removed", DEEP, {}),
            ("search", DEEP, asked),
            ("original", DEEP, asked),
        ):
            yield f"`look` {look}", seconds(partial(post, "look", session, name=look, **rest))
        yield "`look` offers, after a deep shake", seconds(partial(post, "look", name="offers"))
        for row in post("look", PLAIN, name="inOrder")["rows"]:
            if row["passage"]:
                draft = post("look", PLAIN, name="message", target=row["key"])["draft"]
                yield "`correct`", seconds(partial(post, "correct", PLAIN, **draft | {"text": "Corrected."}))


def in_cli(home: Path, ref: str) -> Timings:
    def run(*arguments: str) -> float:
        line = [sys.executable, "-m", "dsh_ebb.cli", *arguments, "--home", str(home)]
        return seconds(
            partial(
                subprocess.run, line, check=True, stdout=subprocess.DEVNULL, env=support.users_environment()
            )
        )

    yield "`sessions`", run("sessions")
    yield "`map`", run("map", WHOLE)
    yield "`preview`", run("preview", WHOLE)
    yield "`preview --deep`", run("preview", WHOLE, "--deep")
    yield "`read`", run("read", DEEP, ref)
    yield "`search`, a miss", run("search", DEEP, QUERIES["a miss"])
    for when in ("first", "again"):
        yield f"`search --all`, {when}", run("search", "--all", QUERIES["ranked words"])
    for name, session in {
        "show": WHOLE,
        "removed": DEEP,
        "export": DEEP,
        "cost": WHOLE,
        "verify": DEEP,
    }.items():
        yield f"`{name}`", run(name, session)
    yield "`audit SESSION`", run("audit", DEEP)
    yield "`audit` of the three sessions, first", run("audit")
    yield "`audit`, again", run("audit")
    yield "`report`", run("report", DEEP, "--output", str(home / "report.html"))


def in_api(home: Path, ref: str) -> Timings:
    opened: list[dsh_ebb.Session] = []
    yield "`list_sessions`", seconds(dsh_ebb.list_sessions, home)
    yield "`open_session`", seconds(lambda: opened.append(dsh_ebb.open_session(WHOLE, home=home)))
    whole, shaken = opened[0], dsh_ebb.open_session(DEEP, home=home)
    calls: dict[str, Callable[[], object]] = {
        "`surface`": lambda: whole.surface,
        "`map`": whole.map,
        "`preview`": whole.preview,
        "`preview(deep=True)`": partial(whole.preview, deep=True),
        "`read`": partial(shaken.read, ref),
        **{f"`search`, {kind}": partial(shaken.search, query) for kind, query in QUERIES.items()},
        "`show`": whole.show,
        "`removed`": shaken.removed,
        "`export_session`": partial(dsh_ebb.export_session, DEEP, home=home),
        "`estimate_cost`": partial(dsh_ebb.estimate_cost, WHOLE, home=home),
        "`search_sessions`, indexed": partial(dsh_ebb.search_sessions, QUERIES["ranked words"], home=home),
        "`operations`": lambda: shaken.operations,
        "`shakes_at`": partial(shaken.shakes_at, shaken.events - 1),
        "`verify`": shaken.verify,
        "`audit_sessions(session)`": partial(dsh_ebb.audit_sessions, DEEP, home=home),
        "`audit_sessions()`, indexed": partial(dsh_ebb.audit_sessions, home=home),
        "`write_report`": partial(dsh_ebb.write_report, DEEP, home / "report.html", home=home),
    }
    for name, call in calls.items():
        gc.collect()  # Or a call may pay for the allocations of those before it.
        yield name, seconds(call)


def bare_opening(bench: support.Bench, rows: list[Json]) -> float:
    host = bench.host("sdk", plugin=False)
    for session in ("warm-up", WHOLE):
        host.store(session, rows)
    host.open("warm-up")
    elapsed = seconds(host.open, WHOLE)
    host.stop()
    return elapsed


def sweep_once(size: int, args: argparse.Namespace) -> dict[str, dict[str, float]]:
    with support.bench_for(size) as bench:
        os.environ[CACHE_VARIABLE] = str(bench.folder / "cache")
        host = bench.host("sdk", plugin=True)
        host.store("warm-up", bench.session(WARM_UP_TOKENS, args))
        command(host, "warm-up", "/shake deep")
        prompt(host, "warm-up")

        rows = bench.session(size, args)
        live = {"For scale: DSH alone opens the session": bare_opening(bench, rows)} | dict(
            shakes_in_host(host, rows)
        )
        refs = REF.findall(host.model.requests[0].text)
        live |= recall_in_host(host, ref := refs[len(refs) // 2])
        home = bench.folder / "three-sessions"
        copytree(host.home / "sessions", home / "sessions", ignore=lambda *_: ["warm-up", UNDONE])
        host.stop()
        stored = {"CLI": dict(in_cli(home, ref)), "Python API": dict(in_api(home, ref))}
        return {"In the host": live, **stored, "Routes": dict(in_web_app(home, ref))}


def print_interface(title: str, samples: dict[int, dict[str, list[float]]]) -> None:
    medians = {size: {name: median(times) for name, times in got.items()} for size, got in samples.items()}
    columns = {size: {name: duration(time) for name, time in got.items()} for size, got in medians.items()}
    large = max(medians)
    small = max((size for size in medians if size < large), default=large)
    growth = {name: f"{medians[large][name] / time:.1f}x" for name, time in medians[small].items()}
    support.print_by_size(title, columns, (f"Growth, {size_label(small)} to {size_label(large)}", growth))


def main() -> None:
    parser = support.options(__doc__, "10k 100k 1M 10M")
    parser.add_argument("--repeats", type=int, default=1, help="samples for each median")
    args = parser.parse_args()
    samples: dict[str, dict[int, dict[str, list[float]]]] = defaultdict(dict)
    sweep_once(WARM_UP_TOKENS, args)  # The API imports its parts on first use.
    for size in args.sizes:
        for _ in range(args.repeats):
            for interface, timings in sweep_once(size, args).items():
                for name, elapsed in timings.items():
                    samples[interface].setdefault(size, {}).setdefault(name, []).append(elapsed)
    for interface, by_size in samples.items():
        print_interface(interface, by_size)
    print(METHOD)


if __name__ == "__main__":
    main()
