"""Automatic relief, in a 64k window."""

from itertools import pairwise

import pytest

from dsh_ebb.domain.conversation.refs import REF
from tests.support.lab import calling
from tests.support.stories import OUTPUTS, bulky, turns
from tests.testbed import OVERFLOW, Reply, emit, filler

WINDOW = {"window": 64_000, "model_window": 64_000, "profile": "sdk", "upload_log": False}


def steps(count, words=0):
    return [Reply(filler(words, f"w{n}") if words else "", calls=[emit(9600, seed=n)]) for n in range(count)]


def cache_breaks(requests):
    return sum(
        after.messages[: len(before.messages)] != before.messages for before, after in pairwise(requests)
    )


def test_sixty_steps_in_one_turn_need_no_host_summary_and_few_cache_breaks(start):
    lab = start({"auto": True}, **WINDOW)
    chat = lab.chat()
    chat.say("Work.", *steps(60))

    assert (len(chat.requests), lab.model.summaries) == (61, [])
    assert 1 <= cache_breaks(chat.requests) <= 6
    operations = chat.stored().operations
    assert {(done.kind, done.actor, done.reason) for done in operations} == {("deep-shake", "auto", "line")}
    assert chat.command("/shake status").count(
        "- deep shake (automatic, as the context was nearly full)"
    ) == len(operations)
    assert "reminder" not in chat.records()
    assert filler(9600, 59) in chat.requests[-1].text


def test_five_hundred_steps_collapse_their_oldest_excerpts(start):
    lab = start({"auto": True}, **WINDOW, timeout=300)
    chat = lab.chat()
    request = chat.say("Work.", *steps(500, words=300))

    assert (len(chat.requests), lab.model.summaries) == (501, [])
    assert {done.actor for done in chat.stored().operations} == {"auto"}
    assert request.text.count("Older steps →") == 1
    outline = chat.read(REF.findall(request.text)[0])
    first_step = chat.read(REF.findall(outline)[0])
    assert filler(300, "w0") in first_step
    assert filler(9600, 0) in first_step


def test_by_default_the_line_alone_brings_no_shake(start):
    chat = start(**WINDOW).chat()
    chat.say("Work.", *steps(17))
    assert chat.replacements() == []


def test_below_the_line_auto_leaves_the_cache_alone(start):
    chat = start({"auto": True}, **WINDOW).chat()
    chat.say("Work.", *steps(10))
    assert cache_breaks(chat.requests) == 0
    assert chat.records() == []


def test_when_auto_cannot_free_enough_it_stops_and_the_model_is_reminded_once(start):
    chat = start({"auto": True}, **WINDOW).chat()
    for number in range(8):
        chat.say(filler(19_500, number))
    chat.say("Work.", *(Reply(calls=[emit(100)]) for _ in range(5)))
    assert chat.records() == ["reminder"]
    assert chat.replacements() == []


def test_one_step_of_many_parallel_results_is_relieved_before_the_host_acts(start):
    lab = start({"auto": True}, **WINDOW)
    chat = lab.chat()
    request = chat.say("Work.", Reply(calls=[emit(7900, seed=n) for n in range(32)]))
    assert lab.model.summaries == []
    assert request.last_result == filler(7900, 31)
    assert chat.readable()[0] == filler(7900, 0)


def delegate(lab, count):
    """Have a subagent take that many steps, and return its session."""
    lab.model.queue(*steps(count), Reply("Finished."))
    parent = lab.chat()
    parent.say("Delegate.", calling("subagent", description="x", prompt="Work."), *[Reply("ok")] * 3)
    [child] = {request.session for request in lab.model.requests} - {parent.id}
    return lab.chat(name=child)


def test_a_subagent_gets_relief_too(start):
    lab = start({"auto": True}, **WINDOW)
    assert ("deep-shake", "completed") in delegate(lab, 30).statuses()
    assert lab.model.summaries == []


def test_a_subagent_without_shake_read_loses_nothing_to_us(start):
    lab = start({"auto": True}, **WINDOW)
    lab.host.deny_tools("shake_read")
    assert delegate(lab, 18).records() == []


def test_an_overflow_is_relieved_once_and_retried(start):
    lab = start({"auto": True}, **WINDOW)
    chat = lab.chat(turns(12, size=9000))
    request = chat.say("Go.", OVERFLOW)
    assert (len(chat.requests), lab.model.summaries) == (2, [])
    assert request.tokens < chat.requests[0].tokens / 2
    assert [done.reason for done in chat.stored().operations] == ["overflow"]


def test_a_pending_user_shake_goes_first(start):
    chat = start({"auto": True}, **WINDOW).chat(turns(12, size=9000))
    chat.say()
    chat.command("/shake")
    chat.say("Work.", *steps(20))
    assert [done.actor for done in chat.stored().operations][:2] == ["user", "auto"]


@pytest.mark.parametrize("auto", [False, True])
def test_overflow_notices_come_once_a_turn_and_then_stop(start, auto):
    lab = start({"auto": auto, "protectedTokens": 10**6}, window=64_000)
    lab.model.summary = OVERFLOW
    chat = lab.chat(bulky())
    for _ in range(3):
        assert chat.try_to_say("Go.", OVERFLOW).finish_reason == "error"
    text = chat.say().text
    assert text.count("did not fit the model's context window") == 2
    assert text.count("two turns running") == 1
    assert OUTPUTS[0] in text

    chat.try_to_say("Go.", OVERFLOW)
    assert chat.records() == ["budget-learned", "overflow", "reminder", "overflow", "overflow"]
