"""Overflows, wake-ups and refusals by the host leave a session no worse off than it would be without us."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.lab import calling
from tests.support.stories import OUTPUTS, bulky, turns
from tests.support.tiers import key
from tests.testbed import OVERFLOW, Reply, emit, filler, plugin_row

GROWTH = {"notice": {"growthTokens": 1000}}
WORK = Reply(calls=[emit(8000)])


@pytest.mark.parametrize("reminds", [False, True], ids=["alone", "with a reminder after it"])
@pytest.mark.parametrize("newest", ["prompt", "result"])
def test_the_retry_after_an_overflow_holds_the_newest_message(start, reminds, newest):
    config = {"auto": False, "triggerPct": 0.2, "notice": {"enabled": reminds}}
    lab = start(config, profile="sdk", window=128_000)
    chat = lab.chat(turns(4))
    chat.say()
    # Many small results cross the line, and none is large enough for the host's pruner.
    crossing = Reply(calls=[emit(7000, seed=number) for number in range(12)])
    if newest == "prompt":
        chat.say(filler(90_000))
        retry = chat.say("The newest prompt.", OVERFLOW)
        assert "\nThe newest prompt." in retry.text
    else:
        retry = chat.say("Work.", crossing, OVERFLOW)
        assert retry.results == [filler(7000, number) for number in range(12)]
    assert len(lab.model.summaries) == 1
    assert chat.records() == ["reminder"] * reminds + ["budget-learned"]


def test_the_retry_holds_a_prompt_that_the_hosts_own_context_follows(start):
    lab = start({"auto": False}, profile="sdk")
    chat = lab.chat(turns(4))
    retry = chat.say("The newest prompt.", OVERFLOW)
    assert "The newest prompt.\nCurrent runtime" in retry.text
    assert len(lab.model.summaries) == 1


@pytest.mark.parametrize("at", ["inserted", "claimed"])
def test_a_wake_up_that_was_stopped_never_comes_back(start, at):
    chat = start(GROWTH).chat(turns(4))
    chat.fault("stopWakeUp", at=at)
    assert chat.try_to_say("Work.", WORK).finish_reason == "aborted"
    assert chat.queued() == []

    before = len(chat.requests)
    chat.say("A real prompt.")
    assert chat.requests[before].text.endswith("ok\nA real prompt.")


def test_a_branch_at_the_answer_before_a_wake_up_is_clean(start):
    chat = start(GROWTH).chat(turns(4))
    chat.say("Work.", WORK)
    answered, _woken = chat.events("turn/end")[-2:]
    branch = chat.fork(answered["seq"])
    assert branch.queued() == []
    branch.say("In the branch.")
    assert branch.requests[0].text.endswith("ok\nIn the branch.")


def test_the_installed_plugin_never_wakes_the_model_under_the_sdk(start, tmp_path):
    chat = start(GROWTH, profile="sdk").chat(turns(4))
    shim = chat.lab.home / "plugin"
    entry = tmp_path / "entry.mjs"
    # What the bundle's own entry does, without the settings card that only an installed bundle can load.
    entry.write_text(
        f"import {{ start }} from '{(shim / 'plugin.mjs').as_uri()}'\n"
        "export const inject = ['sessions', 'tools']\n"
        "export const apply = async (ctx, config) => void (await start(ctx, () => config))\n"
    )
    chat.host.patches[-1] = plugin_row("dsh-ebb", entry, GROWTH)
    chat.host.restart()

    assert chat.try_to_say("Work.", WORK, Reply("The result.")).text == "The result."
    assert chat.records() == []
    chat.say()
    assert chat.records() == ["reminder"]


def test_no_reminder_wakes_the_model_under_acp(start):
    chat = start(GROWTH).chat(turns(4))
    chat.fault("provide", service="acpAppStartup")
    assert chat.try_to_say("Work.", WORK, Reply("The result.")).text == "The result."


def test_an_agent_that_is_closing_keeps_its_finished_turn_and_commands_say_so(start):
    chat = start(GROWTH).chat(turns(4))
    chat.fault("refuseAsClosed", method="runMaintenance")
    assert "closing" in chat.refusal("/shake")

    def close_meanwhile(_):
        chat.fault("refuseAsClosed", method="followup")
        return Reply("The result.")

    turn = chat.try_to_say("Work.", WORK, close_meanwhile)
    assert (turn.finish_reason, turn.text) == ("completed", "The result.")


def test_a_stop_waits_until_a_refused_compaction_is_closed(lab):
    chat = lab.chat(turns(6))
    chat.say("Look.", calling("context_map"))
    chat.fault("failAppend", nth=2, times=10**9, types=["compaction/"])
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(chat.try_to_say, "Compress.", calling("compress", l0=key("T2")))
        while not chat.events("compaction/start"):
            time.sleep(0.01)
        lab.host.abort(chat.id)
        chat.fault("clearFaults")
        assert turn.result().finish_reason == "aborted"
    [closer] = chat.events("compaction/end")
    assert closer["seq"] < chat.events("turn/end")[-1]["seq"]


def test_another_compaction_backend_changes_nothing_for_us(start):
    backend = plugin_row("odd-compaction", Path(__file__).parents[1] / "support" / "odd_compaction.mjs")
    chat = start(patches=[backend]).chat(bulky())
    assert OUTPUTS[0] not in chat.shake().text
    assert chat.readable()[0] == OUTPUTS[0]
