"""The audit reads few of a log's rows and builds no surface, yet must find what a full replay does."""

from collections import Counter
from pathlib import Path

import pytest

from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.dsh.rows import Header
from dsh_ebb.infra.replay import Replay
from tests.audit.logs import compacted, pruned
from tests.host.test_dsh_shake import with_request

STORED = sorted((Path(__file__).parents[1] / "stored").glob("*/*.jsonl.zstd"))


def without_counts(script):
    """A replacement need not have a token count before it."""
    return [row | {"type": "other"} if "shadowedSeqs" in row["data"] else row for row in script.rows]


SESSIONS = {
    **{f"{log.parent.name}/{log.name}": lambda log=log: list(LogFile(log).rows()) for log in STORED},
    "dsh-shake": lambda: with_request("failed")[0].rows,
    "uncounted summaries": lambda: without_counts(compacted(2)),
    "uncounted prune": lambda: without_counts(pruned()),
}


@pytest.mark.parametrize("name", SESSIONS)
def test_skimming_finds_what_left_the_surface_of_a_full_replay(name):
    rows = SESSIONS[name]()
    replay = Replay(rows)
    nodes = replay.state.surface.logged.values()
    gone = [old for node in nodes if node.role != "system" for old in node.absorbed]

    operations, count = Replay.skim(rows, Header())

    assert (operations, count) == (replay.operations, len(rows))
    assert sum(done.messages for done in operations) == len(gone)
    tools = sum((Counter(done.tools) for done in operations), Counter())
    put_back = {
        seq for seq, done in replay.operation_by_replacement.items() if done.kind in ("undo", "restore")
    }
    removed = (old for node in nodes if node.seq not in put_back for old in node.absorbed)
    assert tools == Counter(old.tool for old in removed if old.tool)
