"""How soon the Ebb tab is drawn in Chromium, and what an open tab adds to a step."""

import argparse
import shutil
from contextlib import ExitStack
from itertools import pairwise
from statistics import median
from typing import Any

from playwright.sync_api import Browser, sync_playwright

from benchmarks import support
from benchmarks.support import against, duration
from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.setup.install import install
from tests.browser import web_app
from tests.testbed import Call, Reply, ScriptedModel

STEPS_IN_A_TURN = 12
CLICKS = 5
# Resolves with the seconds from the click to the first frame that shows all of these.
TIME_TO_DRAW = """async selectors => {
  const tabs = [...document.querySelectorAll('[data-conversation-tabs] [role=tab]')]
  const started = performance.now()
  tabs.find(tab => tab.textContent === 'Ebb').click()
  do await new Promise(requestAnimationFrame)
  while (!selectors.every(selector => document.querySelector(selector)))
  return (performance.now() - started) / 1000
}"""
DRAWN = [".dsh-ebb-bar", ".dsh-ebb-plot", ".dsh-ebb-rows li"]


class Page:
    """`dsh web` with one session open in a page."""

    def __init__(
        self, stack: ExitStack, bench: support.Bench, browser: Browser, rows: list[Json], *, plugin: bool
    ):
        home = Home(bench.folder / f"plugin-{plugin}")
        if plugin:
            install(home, "web")
            web_app.configure(home, "{notice: {enabled: false}}")
        web_app.store(home.path, "s", rows)
        self.model = stack.enter_context(ScriptedModel(keep=STEPS_IN_A_TURN + 1))
        window = {"id": "llm-deepseek", "config": {"defaultContextWindow": bench.window}}
        address = stack.enter_context(web_app.serve(home.path, self.model, sessions=["s"], patches=[window]))
        self.app: Any = web_app.WebApp(stack.enter_context(browser.new_context()).new_page(), address)
        self.app.open_chat()

    def time_to_draw(self) -> float:
        self.app.show("Chat")
        self.app.page.wait_for_timeout(3000)
        return float(self.app.page.evaluate(TIME_TO_DRAW, DRAWN))

    def steps(self) -> list[float]:
        """Take a turn, and give the time from each answer to the next request."""
        self.model.requests.clear()
        self.model.queue(*[Reply(calls=[Call("todo_write", {"todos": []})])] * STEPS_IN_A_TURN)
        self.app.composer.fill("Carry on.")
        self.app.composer.press("Enter")
        while len(self.model.requests) <= STEPS_IN_A_TURN:
            self.app.page.wait_for_timeout(200)
        self.app.page.wait_for_timeout(2000)
        return [after.arrived - (before.answered or 0) for before, after in pairwise(self.model.requests)]


def measure(browser: Browser, size: int, args: argparse.Namespace) -> dict[str, str]:
    with support.bench_for(size) as bench, ExitStack() as stack:
        rows = bench.session(size, args)
        plugged = Page(stack, bench, browser, rows, plugin=True)
        first, *later = (plugged.time_to_draw() for _ in range(CLICKS))
        cells = {"First click": duration(first), "Later clicks": duration(median(later))}
        if size <= args.steps_up_to:
            bare = Page(stack, bench, browser, rows, plugin=False)
            turns = [(bare.steps(), plugged.steps()) for _ in range(1 + args.turns)][1:]
            baseline, with_tab = (
                median(step for turn in side for step in turn) for side in zip(*turns, strict=True)
            )
            cells |= {
                "A step of DSH alone": duration(baseline),
                "With the tab open": against(with_tab, baseline),
            }
        plugged.app.tab.get_by_role("button", name="Deep shake").click()
        plugged.app.tab.get_by_role("status").wait_for()
        plugged.steps()
        return cells | {"A click after a deep shake": duration(plugged.time_to_draw())}


def main() -> None:
    parser = support.options(__doc__, "1M 10M")
    parser.add_argument("--turns", type=int, default=4, help="timed turns on each host")
    parser.add_argument("--steps-up-to", type=support.token_count, default=1_000_000, help="default: 1M")
    args = parser.parse_args()
    with sync_playwright() as playwright:
        browser = web_app.launch(playwright, shutil.which("chromium"))
        columns = {size: measure(browser, size, args) for size in args.sizes}
    targets = {"First click": "300 ms at 1M, 1 s at 10M", "With the tab open": "1.05x"}
    support.print_by_size("The Ebb tab", columns, ("Target, at most", targets))


if __name__ == "__main__":
    main()
