"""The real host as the judge of generated logs."""

import shutil
from itertools import count

from tests.proof.oracle import Oracle

_names = (f"log-{number}" for number in count())


def assert_all_reopen(host, logs):
    """A refused log stays on disk, under the name that the failure gives."""
    stored = {name: host.store(name, rows) for rows, name in zip(logs, _names, strict=False)}
    verdicts = host.judge(*stored)
    refusals = [f"{stored[name]}: {verdict}" for name, verdict in verdicts.items() if verdict != "ok"]
    assert not refusals, "\n".join(refusals[:5])
    for path in stored.values():
        shutil.rmtree(path.parent)


def assert_takes_a_turn(host, rows):
    name, oracle = next(_names), Oracle(rows)
    path = host.store(name, rows)
    surface = host.surface(name)
    assert (surface.seqs, sum(surface.tokens)) == (oracle.surface, oracle.tokens)
    turn = host.prompt(name, "Carry on.")
    assert turn.finish_reason == "completed", (path, turn)
    host.reopen(name)
    host.close(name)
    shutil.rmtree(path.parent)
