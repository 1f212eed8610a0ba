"""A real host and engine under a model that works, obeys reminders and notes the prompts that it gets."""

import random
import re
from collections import Counter, defaultdict
from contextlib import contextmanager, suppress
from itertools import count

import psutil

from dsh_ebb import open_session
from dsh_ebb.demo.anchors import anchors_in
from dsh_ebb.setup.sdk import sdk_patch
from tests.proof.oracle import Oracle
from tests.testbed import Host, Reply, ScriptedModel, emit, filler
from tests.testbed.summariser import compress_call

CONFIG = {"auto": True, "protectedTokens": 500, "notice": {"growthTokens": 8000}}
SUMMARIES = {"l0": filler(900), "l1": filler(600), "l2": filler(400), "l3": filler(100)}
_MARK = re.compile(r"<prompt \d+>")


class Workload:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.steps = 0
        self.heard = defaultdict(Counter)
        """By session: the most times that each prompt stood in one request."""
        self._numbers = count()

    def answer(self, request):
        self.steps += 1
        self.heard[request.session] |= Counter(_MARK.findall(request.text))
        last = request.messages[-1]["content"][-1]
        if anchors_in(last.get("text", "")):
            return Reply(calls=[compress_call(last["text"], SUMMARIES)])
        if last["type"] == "tool_result" and self.random.random() < 0.3:
            return Reply("That is done.")
        calls = [
            emit(self.random.randrange(200, 9000), next(self._numbers)) for _ in range(self.steps % 2 + 1)
        ]
        return Reply("Looking further.", reasoning=filler(400), calls=calls)

    def prompt(self, session):
        # The mark comes last, beyond the opening words that a map quotes.
        return self.host.prompt(session, f"{filler(200, 'task')}<prompt {next(self._numbers)}>")

    def act(self, session):
        """Perhaps a command, then a turn, which has to succeed."""
        if line := self.random.choice(["", "/shake", "/shake deep"]):
            result = self.host.command(session, line)
            assert result.kind == "success" or "already pending" in result.text, result
        turn = self.prompt(session)
        assert turn.finish_reason == "completed", turn

    def engines(self):
        """The living engines among the descendants of our own host."""
        found = []
        for child in psutil.Process(self.host.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                found += [child] * ("dsh_ebb.engine" in child.cmdline())
        return found

    def assert_nothing_lost(self, session):
        """Returns the session's rows, as the host read them back from the disk."""
        self.host.reopen(session)
        rows = self.host.events(session)
        oracle, stored = Oracle(rows), open_session(self.host.log_path(session))
        inbox = [row["data"]["inserted"] for row in rows if row["type"] == "agent/inbox/spliced"]
        on_disk = set(_MARK.findall(str(inbox)))
        assert {mark: self.heard[session][mark] for mark in on_disk} == dict.fromkeys(on_disk, 1)
        assert not oracle.owed
        assert not oracle.unpaired()
        assert not oracle.open_shake
        assert all(stored.read(ref) == text for ref, text in oracle.removed.items())
        assert stored.verify().findings == []
        return rows


@contextmanager
def running(home, profile, seed=0):
    work = Workload(seed)
    options = {
        "patches": [sdk_patch(CONFIG, wake=True, folder=home / "shim")],
        "window": 64_000,
        "upload_log": False,
    }
    with ScriptedModel(work.answer, keep=1) as model, Host(home, model, profile, **options) as work.host:
        yield work
        engines = work.engines()
    assert len(engines) == 1
    assert_gone(engines)


def assert_gone(processes):
    """An orphan stays a zombie where nothing reaps it, as in a container."""
    for process in processes:
        for _ in range(600):
            try:
                if process.status() == psutil.STATUS_ZOMBIE:
                    break
                process.wait(0.05)
            except psutil.NoSuchProcess:
                break
            except psutil.TimeoutExpired:
                continue
        else:
            raise AssertionError(f"engine {process.pid} was left behind")
