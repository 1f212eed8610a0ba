"""Why the shake of one item, or the correction of a summary, is refused. A refusal writes nothing."""

import pytest

from tests.proof.hostlog import HostLog
from tests.proof.moves import grown
from tests.proof.oracle import texts_of
from tests.proof.shim import Shim
from tests.support.script import Script, Use, shake_record
from tests.support.stories import bulky
from tests.unit.test_commands import ask, command

NO_SUCH_REF = "shake:2:000000000000"


def summary_ref(log):
    return next(iter(texts_of(log.oracle.messages[log.oracle.summaries[0]])))


def refusal(reply):
    assert reply["error"]
    assert "writes" not in reply
    return reply["text"]


def correct(log, **changes):
    request = {"ref": summary_ref(log), "title": "Title", "text": "Words.", "idle": True}
    return ask(log, op="correct", **request | changes)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"title": " \n"}, "The title cannot be blank."),
        ({"text": "\r\n"}, "The summary cannot be blank."),
        ({"text": "", "language": "zh"}, "摘要不能为空。"),
        ({"title": "long " * 500}, "The title has about"),
        ({"text": "long " * 50_000}, "Shorten it to"),
        ({"ref": NO_SUCH_REF}, "merged or corrected meanwhile"),
        ({"ref": ""}, "merged or corrected meanwhile"),
        ({"idle": False}, "busy"),
        ({"facts": {"hasPersistence": False}}, "does not save sessions"),
    ],
)
def test_a_bad_correction(changes, cause):
    assert cause in refusal(correct(HostLog(grown(2)), **changes))


def test_a_correction_that_is_stale_or_changes_nothing():
    log = HostLog(grown(2))
    stale = summary_ref(log)
    Shim({}, {}).correct(log, stale, "Title", "Words.")
    assert "already says exactly that" in refusal(correct(log, text="Words.\r\n"))
    assert "corrected meanwhile" in refusal(correct(log, ref=stale, text="Other words."))


def test_a_correction_while_the_host_writes_a_summary():
    log = HostLog(grown(2))
    log.add("compaction/start", {"compactionId": "the host's", "turn": None})
    assert "busy" in refusal(correct(log))


@pytest.mark.parametrize("suffix", ["", " preview"])
def test_a_target_that_no_shake_can_reach(suffix):
    log = HostLog(grown(2))
    assert "T99" in refusal(command(log, f"T99{suffix}"))
    assert "A summary covers T1" in refusal(command(log, f"T1{suffix}"))
    assert NO_SUCH_REF in refusal(command(log, NO_SUCH_REF + suffix))


def test_one_item_waits_for_an_idle_session_and_for_a_pending_shake():
    script = bulky()
    assert "busy" in refusal(ask(script, op="command", name="shake", input="T1", idle=False))
    shake_record(script, "scheduled")
    assert "pending" in refusal(command(script, "T1"))


def test_what_always_stays_is_not_shaken_even_when_chosen():
    log = HostLog(Script().turn("Ask me. " * 300, Use("Yes. " * 500, "ask_user_question")).rows)
    for ref in (ref for message in log.oracle.visible[1:] for ref in texts_of(message)):
        reply = command(log, ref)
        assert reply["text"].startswith(f"Nothing to shake in {ref}")
        assert "writes" not in reply
