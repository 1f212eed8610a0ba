"""Kills, a full disk, many sessions and a long one, all on the real host and a real engine process."""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.proof.effort import size
from tests.proof.workload import assert_gone, running
from tests.testbed import HostError

MB = 2**20
KILLS_PER_SESSION = 10
profiles = pytest.mark.parametrize("profile", ["sdk-minimal", "sdk"])


def kill_in_mid_work(work, session, victim):
    work.host.command(session, "/shake status")  # Waits for the engine to be up.
    [engine] = work.engines()
    struck = threading.Event()

    def keep_working():
        while not struck.is_set():
            work.act(session)

    with ThreadPoolExecutor() as pool:
        worker = pool.submit(keep_working)
        time.sleep(work.random.uniform(0, 0.5))
        (engine if victim == "engine" else work.host).kill()
        struck.set()
    if victim == "engine" or not isinstance(worker.exception(), HostError):
        worker.result()
    assert_gone([engine])
    if victim == "host":
        work.host.restart()


def tally(rows):
    ends = (row["data"]["reason"]["kind"] for row in rows if row["type"] == "turn/end")
    kinds = ("plugin:dsh-ebb/shake-completed", "compaction/end")
    return Counter(f"turns {end}" for end in ends) + Counter(
        row["type"] for row in rows if row["type"] in kinds
    )


@profiles
def test_killing_the_host_or_the_engine_at_any_moment_loses_nothing(tmp_path, profile):
    victims, seen = ["host", "engine"] * size(1, 50), Counter()
    with running(tmp_path, profile) as work:
        work.random.shuffle(victims)
        for first in range(0, len(victims), KILLS_PER_SESSION):
            session = f"killed-{first}"
            for victim in victims[first : first + KILLS_PER_SESSION]:
                kill_in_mid_work(work, session, victim)
            work.act(session)
            seen += tally(work.assert_nothing_lost(session))
    print(f"{profile}: {dict(Counter(victims))} kills; {dict(seen)}")


@pytest.mark.skipif(
    not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs a file size limit on a running process"
)
@profiles
def test_prompts_sent_while_the_log_cannot_grow_arrive_once_it_can(tmp_path, profile):
    outages, stopped = size(2, 20), 0
    with running(tmp_path, profile) as work:
        host, process = work.host, psutil.Process(work.host.pid)
        unlimited = process.rlimit(psutil.RLIMIT_FSIZE)
        for outage in range(outages):
            work.prompt("full")
            work.prompt("full")
            if outage % 2 == 0:
                host.command("full", "/shake deep")
            host.flush("full")
            # A little room, so that the failing write is torn as well.
            limit = host.log_path("full").stat().st_size + work.random.randrange(60)
            process.rlimit(psutil.RLIMIT_FSIZE, (limit, unlimited[1]))
            assert host.command("full", "/shake deep").kind == "error"
            stopped += sum(work.prompt("full").finish_reason == "error" for _ in range(2))
            assert host.log_path("full").stat().st_size <= limit
            process.rlimit(psutil.RLIMIT_FSIZE, unlimited)
            # The first may still wait on a write that began during the outage.
            assert any(work.prompt("full").finish_reason == "completed" for _ in range(2))
            work.assert_nothing_lost("full")
    assert stopped == 2 * outages
    print(f"{profile}: {outages} outages held back {stopped} prompts")


def test_twenty_sessions_share_one_engine_and_outlive_it(tmp_path):
    sessions, turns = [f"session-{number}" for number in range(20)], size(1, 10)
    with running(tmp_path, "sdk-minimal") as work, ThreadPoolExecutor(len(sessions)) as pool:
        list(pool.map(work.act, sessions))
        [engine] = work.engines()
        busy = pool.map(lambda session: [work.act(session) for _ in range(turns)], sessions)
        engine.kill()
        list(busy)
        seen = sum((tally(work.assert_nothing_lost(session)) for session in sessions), Counter())
        assert sum(map(len, work.heard.values())) == len(set().union(*work.heard.values()))
    print(f"20 sessions: {work.steps} steps; {dict(seen)}")


def test_a_long_session_leaks_neither_memory_nor_files(tmp_path):
    steps = size(100, 5000)
    with running(tmp_path, "sdk-minimal") as work:
        work.act("soak")
        [engine], host = work.engines(), psutil.Process(work.host.pid)
        files = len(engine.open_files()) + len(host.open_files())
        for fifth in range(6):
            while work.steps < steps * fifth // 5:
                work.act("soak")
            work.host.flush("soak")
            logged, held = work.host.log_path("soak").stat().st_size, engine.memory_info().rss
            print(
                f"step {work.steps}: log {logged / MB:.1f} MB, engine {held / MB:.0f} MB, "
                f"host {host.memory_info().rss / MB:.0f} MB"
            )
            assert held < 100 * MB + 2 * logged
        print(dict(tally(work.assert_nothing_lost("soak"))))

        # Each reopening replays the whole session, so a replay that was never freed would add up.
        readings = []
        for _ in range(6):
            work.host.reopen("soak")
            work.host.command("soak", "/shake status")
            readings.append(engine.memory_info().rss)
        print("engine after each reopening, MB:", [round(reading / MB) for reading in readings])
        assert readings[-1] - readings[0] < 5 * MB + logged / 2
        assert len(engine.open_files()) + len(host.open_files()) <= files + 1  # The diagnostics log.
        assert work.engines() == [engine]
