"""`auto: rescue`, the default, and the budgets that it works within."""

import pytest

from tests.host.test_auto import WINDOW, steps
from tests.support.script import Script
from tests.support.stories import turns
from tests.testbed import OVERFLOW, Failure, filler

NO_COMPACTION = [{"id": "compaction-basic", "config": {"auto": False}}]
SDK = {"profile": "sdk", "upload_log": False}


def reasons(chat):
    return [(done.actor, done.reason) for done in chat.stored().operations]


def test_five_hundred_steps_with_no_settings_need_no_host_summary(start):
    lab = start(**WINDOW, timeout=300)
    chat = lab.chat()
    chat.say("Work.", *steps(500, words=300))

    assert (len(chat.requests), lab.model.summaries) == (501, [])
    assert set(reasons(chat)) == {("auto", "rescue")}
    assert "in the place of DSH's lossy compaction" in chat.command("/shake status")


def test_the_model_gets_its_reminder_first(start):
    chat = start(**WINDOW).chat(turns(3))
    chat.say("Work.", *steps(25))
    assert chat.records()[:2] == ["reminder", "shake-scheduled"]


def test_it_acts_at_the_very_step_at_which_dsh_would_have(start):
    def step_of_the_first_removal(config):
        chat = start(config | {"notice": {"enabled": False}}, **WINDOW).chat(name=str(len(config)))
        chat.say("Work.", *steps(25))
        return sum(row["seq"] < chat.replacements()[0]["seq"] for row in chat.events("assistant/message"))

    assert step_of_the_first_removal({}) == step_of_the_first_removal({"auto": False})


def test_when_no_shake_frees_enough_dsh_goes_on_alone(start):
    script = Script(turns(3).rows)
    for number in range(11):
        script.turn(filler(20_000, number))
    lab = start(**WINDOW)
    chat = lab.chat(script)
    chat.say()
    chat.say()
    assert lab.model.summaries
    assert {actor for actor, _ in reasons(chat)} == {"host"}


def test_with_the_hosts_compaction_off_nothing_is_removed_unasked(start):
    chat = start(**WINDOW, patches=NO_COMPACTION).chat()
    turn = chat.try_to_say("Work.", *steps(30))
    assert turn.finish_reason == "error"
    assert chat.replacements() == []


def test_a_switch_to_a_small_model_in_mid_session_needs_no_host_summary(start):
    wide = start(**SDK)
    before = wide.chat(turns(100, size=12_000), name="s")
    before.say()
    wide.host.close("s")

    narrow = start(**WINDOW, model_name="small")
    chat = narrow.chat(name="s")
    chat.say("Work.", *steps(40))

    assert narrow.model.summaries == []
    assert reasons(chat)[0] == ("auto", "overflow")
    assert {actor for actor, _ in reasons(chat)} == {"auto"}


@pytest.mark.parametrize("auto", ["rescue", True])
def test_the_first_overflow_teaches_a_window_that_dsh_has_wrong(start, auto):
    lab = start({"auto": auto}, **SDK, model_window=64_000)
    chat = lab.chat()
    chat.say("Work.", *steps(70))
    lab.restart({"auto": auto})

    assert lab.model.summaries == []
    assert chat.records().count("budget-learned") == 1
    assert 60_000 < chat.fork().stored().map().usage.budget < 68_000
    later = {reason for _, reason in reasons(chat)[1:]}
    assert later == {"line" if auto is True else "overflow"}


def test_a_limit_that_the_provider_states_is_taken(start):
    chat = start(**SDK).chat(turns(100, size=12_000))
    chat.say("Go on.", Failure("This model's maximum context length is 65,536 tokens."))
    assert chat.stored().map().usage.budget == 65_536


def test_a_lesson_is_dropped_once_a_far_larger_request_is_answered(start):
    chat = start(**SDK).chat(turns(20))
    chat.say("Go on.", OVERFLOW)
    assert chat.stored().map().usage.budget < 30_000
    chat.say("Work.", *steps(20))
    assert chat.stored().map().usage.budget > 700_000


def test_a_cap_for_one_model_keeps_a_wide_window_small(start):
    config = {"models": {"deepseek-*": {"auto": True, "maxContextTokens": "40k"}, "other": {"auto": False}}}
    chat = start(config, **SDK).chat()
    chat.say("Work.", *steps(30))
    assert max(request.tokens for request in chat.requests) < 40_000
    assert set(reasons(chat)) == {("auto", "line")}


def test_a_cap_never_costs_a_result_that_the_model_has_not_seen(start):
    chat = start({"auto": True, "maxContextTokens": 2000}, **SDK).chat()
    chat.say("Work.", *steps(8))
    assert all(filler(9600, n) in request.text for n, request in enumerate(chat.requests[1:]))


def test_no_reminder_comes_below_the_floor(start):
    chat = start({"notice": {"growthTokens": 5000, "minTokens": 30_000}}, **SDK).chat()
    for _ in range(7):
        chat.say("Work.", *steps(1))
    assert "reminder" not in chat.records()
    for _ in range(6):
        chat.say("Work.", *steps(1))
    assert "reminder" in chat.records()
