"""Correct decisions never trip the guard, so it gets corrupted ones. The host judges what it lets through."""

import json
from functools import cache

from hypothesis import given
from hypothesis import strategies as st

from dsh_ebb.domain.base.errors import IllegalWriteError, UnreadableLogError
from dsh_ebb.infra.dsh.guard import check_batch
from dsh_ebb.infra.dsh.rows import Header
from dsh_ebb.infra.replay import Replay
from tests.proof.agent import Agent
from tests.proof.corruptions import corruptions
from tests.proof.effort import examples
from tests.proof.hostlog import HostLog
from tests.proof.judge import assert_all_reopen
from tests.proof.moves import CONFIG, FACTS, WORK, compressing, grown
from tests.proof.shim import Shim, append_write


class Place:
    """The end of a log, where batches are tried."""

    def __init__(self, rows):
        self.log, self.state = HostLog(rows), Replay(rows).state

    def accepts(self, writes):
        try:
            check_batch(writes, Header(), self.state.position, self.state.surface)
        except IllegalWriteError, UnreadableLogError:
            return False
        return True

    def after(self, writes):
        """The log once the batch is in and the host has restarted. The oracle sees each row."""
        log = HostLog(self.log.rows)
        log.oracle.checks_order = False  # Repeats and the order of records are not for the guard to see.
        for write in writes:
            append_write(log, write)
        log.resume()
        assert not log.oracle.unpaired()
        return log.rows


@cache
def specimens():
    """One real batch of each kind, with the place that it was decided for."""
    log, shim = HostLog(grown(0)), Shim(CONFIG, FACTS)
    agent = Agent(shim, window=8000)
    agent.command(log, "")
    agent.prompt(log, "Shake.", [WORK["big"], WORK["overflow"]])
    agent.command(log, "deep")
    agent.prompt(log, "Shake deeply.", [WORK["big"]])
    agent.prompt(log, "Compress.", compressing(reach=-1))
    return [(Place(log.rows[:length]), writes) for length, writes in shim.batches if len(writes) > 1]


def assert_harmless(judge, trials):
    accepted = {(place, json.dumps(writes)): writes for place, writes in trials if place.accepts(writes)}
    assert_all_reopen(judge, [place.after(writes) for (place, _), writes in accepted.items()])
    print(f"The guard accepted {len(accepted)} distinct batches among {len(trials)}.")


def test_the_specimens_are_accepted_and_hold_every_type_that_we_write():
    assert all(place.accepts(writes) for place, writes in specimens())
    types = {write["type"] for _, writes in specimens() for write in writes}
    assert types >= {"tool/result", "user/message", "compaction/prune", "compaction/summary"}


def test_a_batch_with_one_fault_is_refused_or_harmless(judge):
    trials = [(place, bad) for place, writes in specimens() for bad in corruptions(writes, place.log)]
    assert_harmless(judge, trials)


def test_a_batch_in_the_wrong_place_is_refused_or_harmless(judge):
    rows = specimens()[-1][0].log.rows
    places = [Place(rows[:length]) for length in range(len(rows))]
    assert_harmless(judge, [(place, writes) for place in places for _, writes in specimens()])


def test_a_batch_with_several_faults_is_refused_or_harmless(judge):
    trials = []

    @examples(200, 10_000)
    @given(st.sampled_from(specimens()), st.randoms(use_true_random=True), st.integers(2, 3))
    def corrupt(specimen, random, faults):
        place, writes = specimen
        for _ in range(faults):
            # Going on from a batch that passes keeps most trials near the edge of what is accepted.
            tries = random.choices(list(corruptions(writes, place.log)) or [writes], k=20)
            trials.extend((place, bad) for bad in tries)
            writes = next(filter(place.accepts, tries), writes)

    corrupt()
    assert_harmless(judge, trials)
