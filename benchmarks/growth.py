"""Sessions that invite worse than linear work: the CPU time at one size, and at ten times that size."""

import gc
import time
from collections.abc import Callable
from typing import Any

from benchmarks import support
from benchmarks.in_process import InProcessSession
from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.pressure.host import HostCompaction, HostFacts
from dsh_ebb.domain.settings import Settings
from dsh_ebb.engine.service import Engine
from tests.support.script import ROUTE, Script, Use
from tests.testbed import filler, generate

Work = Callable[[], object]
FACTS = HostFacts(compaction=HostCompaction(headroom_tokens=1000))
MANUAL = {"auto": False, "protectedTokens": 10, "toolTextMinTokens": 100, "notice": {"enabled": False}}
REPEATS = 5


class Conversation:
    """Writes turns, and asks the engine before each step as the shim would."""

    def __init__(self, config: Json) -> None:
        self.session = InProcessSession(config, FACTS)
        self.script = Script()

    def send(self) -> None:
        self.session.append(self.script.rows)
        self.script.rows.clear()

    def turn(self, prompt: str, *steps: Any, answer: str = "Done.") -> None:
        self.script.begin(prompt)
        for step in (*({"uses": uses} for uses in steps), {"say": answer}):
            self.send()
            self.session.before_step()
            self.script.step(**step)
        self.script.end()
        self.send()

    def announce_window(self, window: int) -> None:
        header = {"config": ROUTE | {"maxTokens": 1000}}
        self.script.add("request/header", {"header": header, "reason": "initial"})
        self.script.add("request/context", ROUTE | {"contextWindow": window})

    def shake(self, argument: str = "") -> None:
        if not self.session.shake(argument).get("writes"):
            raise ValueError("There was nothing to shake.")
        self.turn("Go on.", answer=filler(100, 0))

    def compress(self, arguments: Json) -> None:
        the_map = self.session.exchange(op="tool", name="context_map")["text"]
        self.script.begin("Compress.").step(uses=[Use(the_map, "context_map", {})])
        self.script.step(uses=[Use("Done.", "compress", arguments)])
        *calling, result, step_end = self.script.rows
        self.script.rows = calling
        self.send()
        self.session.exchange(op="tool", name="compress", arguments=arguments)
        self.script.rows = [result, step_end]
        self.script.end()
        self.send()


def fences_in_one_answer(size: int) -> Work:
    answer = "".join(f"Part {n}:\n```\n{filler(2000, n)}\n```\n" for n in range(size))

    def work() -> None:
        chat = Conversation(MANUAL)
        chat.turn("Write it.", answer=answer)
        chat.turn("More?", answer=filler(100, 0))
        chat.shake()

    return work


def parallel_calls_beside_a_skill(size: int) -> Work:
    uses = [Use("Rules.", "skill", {"name": "style"}), *(Use(filler(2000, n)) for n in range(size))]

    def work() -> None:
        chat = Conversation(MANUAL)
        chat.turn("Read them.", uses, answer=filler(100, 0))
        chat.shake("deep")

    return work


def shakes_in_one_session(size: int) -> Work:
    outputs = [filler(4000, n) for n in range(size)]

    def work() -> None:
        chat = Conversation(MANUAL)
        for number, output in enumerate(outputs):
            chat.turn("Read it.", [Use(output)], answer=filler(100, 0))
            chat.shake("deep" if number % 2 else "")

    return work


def compressions_in_one_session(size: int) -> Work:
    output = filler(8000, 0)

    def work() -> None:
        chat = Conversation(MANUAL | {"keepTurns": 1})
        chat.turn("Hello.")
        chat.announce_window(1_000_000)
        for _ in range(size):
            chat.turn("Read it.", [Use(output)], [Use(output)])
            chat.turn("More?", answer=filler(400, 0))
            to = f"T{chat.script.turn_number - 1}"
            chat.compress({"l0": {"to": to, "title": "Reading", "summary": "Read."}})

    return work


def closing_beside_a_large_session(size: int) -> Work:
    engine, small = Engine(), generate(10_000)
    InProcessSession(MANUAL, FACTS, engine).append(generate(size))

    def work() -> None:
        for _ in range(20):
            session = InProcessSession(MANUAL, FACTS, engine, key=2)
            session.append(small)
            session.close()

    return work


def steps_while_stuck_at_the_line(size: int) -> Work:
    """Prompts and short answers fill the window, and no shake takes those."""
    chat = Conversation({"auto": True, "notice": {"enabled": False}})
    for number in range(size):
        chat.script.turn(filler(2000, number))
    chat.send()
    chat.announce_window(int(chat.session.replay.state.used * 1.3))
    chat.turn("Begin.")
    state = chat.session.replay.state
    if not state.meter.gauge(state.surface.tokens, Settings(), FACTS).at_line:
        raise ValueError("The session is not at the line.")

    def work() -> None:
        for _ in range(20):
            chat.turn("And?")

    return work


SHAPES = {
    "Fences in one answer": (fences_in_one_answer, 60),
    "Parallel calls beside a skill": (parallel_calls_beside_a_skill, 500),
    "Shakes in one session": (shakes_in_one_session, 50),
    "Compressions in one session": (compressions_in_one_session, 100),
    "Closing small sessions, beside one of this many tokens": (closing_beside_a_large_session, 300_000),
    "Steps while `auto` is stuck at the line, after this many turns": (steps_while_stuck_at_the_line, 300),
}


def cpu_seconds(work: Work) -> float:
    times = []
    for _ in range(REPEATS):
        gc.collect()
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def main() -> None:
    gc.set_threshold(200_000)  # As in the engine's own process.
    rows = []
    for name, (shape, size) in SHAPES.items():
        small, large = cpu_seconds(shape(size)), cpu_seconds(shape(10 * size))
        rows.append([name, f"{size:,}", support.duration(small), support.against(large, small)])
    header = ["Shape", "Size", "CPU", "At ten times the size"]
    support.print_table("Growth", header, rows, f"The best of {REPEATS} runs. The target is 12x at most.")


if __name__ == "__main__":
    main()
