"""Generated histories on the real engine, with the real host as the judge of their logs."""

from collections import Counter

import pytest
from hypothesis import seed
from hypothesis.stateful import run_state_machine_as_test

from tests.proof.effort import LONG, examples, size
from tests.proof.judge import assert_all_reopen, assert_takes_a_turn
from tests.proof.machine import Histories
from tests.proof.moves import grown
from tests.proof.oracle import RECORD, RESTORE, RESTORED, message_of, words_of
from tests.support.script import IMAGE

CORRECTION = "ebb-correction-"
BATCHES = ("shake", "restore", "transaction", "correction")
DEEP_STATES = {
    *(f"{mode} shake by user" for mode in ("plain", "deep")),
    *("plain shake by compress", "collapse"),
    *(f"deep shake by {trigger}" for trigger in ("line", "overflow", "rescue", "lean")),
    *(f"shake {record}" for record in ("cancelled", "failed", "completed")),
    *(f"compress l{zone}" for zone in range(4)),
    *("compress aborted", "call folded", "reminder", "overflow", "host prune", "host summary"),
    *(f"{cut} in a {batch}" for cut in ("crash", "fork") for batch in BATCHES),
    *(f"{mode} shake of one item" for mode in ("plain", "deep")),
    *("correction", "correction aborted"),
    *("undo", "restore", "restored history", "pinned", "unpinned", "pin in a summary"),
    "crash with a prompt claimed",
}


def state_of(row):
    kind, data = row["type"], row["data"]
    if kind == RECORD + "scheduled" and not data["policy"]["toolTextMinTokens"]:
        return f"{data['mode']} shake of one item"
    if kind == "compaction/end" and data["compactionId"].startswith(CORRECTION):
        return "correction aborted" if "error" in data else "correction"
    if kind == RECORD + "scheduled":
        return "collapse" if data["collapsed"] else f"{data['mode']} shake by {data['trigger']}"
    if kind == RESTORE:
        return data["mode"]
    if kind == "user/message" and data["source"]["kind"] == RESTORED:
        return "restored history"
    if kind == "user/message" and "compactionId" in data["source"] and "\nPinned, from" in words_of(data):
        return "pin in a summary"
    if kind.startswith("plugin:"):
        return kind.partition("/")[2].replace("-", " ")
    if kind == "compaction/end":
        if not data["compactionId"].startswith("ebb-"):
            return "host summary"
        return "compress aborted" if "error" in data else f"compress {data['compactionId'][-2:]}"
    if kind == "tool/result" and words_of(message_of(row)).endswith("[... pruned ...]"):
        return "host prune"
    return "call folded" if kind == "user/message" and data["source"]["kind"] == "dsh-ebb-note" else None


def states_in(rows, prepared):
    """What a log went through, leaving out the prepared rows that it may start with."""
    batch, operation, claimed = None, None, False
    for row in rows:
        kind, data = row["type"], row["data"]
        if id(row) not in prepared:
            yield state_of(row)
        if kind == "session/end-seed":
            cut = "fork" if data else "crash"
            yield from (batch and f"{cut} in a {batch}", claimed and f"{cut} with a prompt claimed")
        if kind in (RECORD + "scheduled", RESTORE):
            operation = "restore" if kind == RESTORE else "shake"
        elif kind == RECORD + "started":
            batch = operation
        elif kind == "compaction/start":
            batch = "correction" if data["compactionId"].startswith(CORRECTION) else "transaction"
        elif kind in (RECORD + "completed", RECORD + "failed", "compaction/end", "session/end-seed"):
            batch = None
        if kind == "agent/inbox/spliced" or data.get("source") == {"kind": "user"}:
            claimed = "removedCount" in data


def test_no_history_loses_text_or_leaves_a_log_that_the_host_refuses(judge):
    tally, reached, waiting, crashed = Counter(), Counter(), [], []
    prepared = set(map(id, grown(5)))

    def collect(logs, cut_logs):
        tally.update(histories=any(logs), logs=len(logs), crashes=len(cut_logs), events=sum(map(len, logs)))
        reached.update({state for rows in logs for state in states_in(rows, prepared)} & DEEP_STATES)
        waiting.extend(logs)
        crashed.extend(cut_logs)

    # In rounds, to bound memory. The quick mode stops once it has been everywhere.
    for number in range(size(4, 40)):
        if not LONG and set(reached) == DEEP_STATES:
            break
        machine = seed(number)(lambda: Histories(collect))
        run_state_machine_as_test(machine, settings=examples(100, 250, stateful_step_count=8))
        assert_all_reopen(judge, waiting + crashed)
        # The pictures have no files behind them, so the host could not send those.
        sendable = [rows for rows in waiting if IMAGE["attachment"]["attachmentId"] not in str(rows)]
        for rows in sendable[::10]:
            assert_takes_a_turn(judge, rows)
            tally.update(real_turns=1)
        waiting.clear()
        crashed.clear()
        print(dict(tally), flush=True)
    print("Histories that reached each state:", dict(reached.most_common()))
    assert set(reached) == DEEP_STATES


@pytest.mark.parametrize("mode", ["", "deep"])
def test_the_history_of_a_fork_with_a_shake_pending(judge, mode):
    """Spelled out, because a quick random sample can miss it."""
    history = Histories(lambda logs, _: assert_all_reopen(judge, logs))
    try:
        history.begin(compressions=0, window=12_000, tail=0, auto=False, off=None, subagent=False)
        history.long_turn(steps=2, last="big", throws=[], ending=None)
        history.schedule(mode=mode, regrets=False)
        assert history.log.oracle.open_shake
        history.fork_anywhere(cut=(False, -1))
        history.long_turn(steps=1, last="big", throws=[], ending=None)
        history.all_holds()
    finally:
        history.teardown()
