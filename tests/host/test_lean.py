"""`auto: lean` in a window that is far too wide to force a shake."""

from itertools import pairwise

import pytest

from tests.host.test_auto import steps
from tests.support.stories import turns
from tests.testbed import filler

LEAN = {"auto": "lean", "notice": {"enabled": False}}
SDK = {"profile": "sdk", "upload_log": False}


def shaken_at(chat):
    """How many requests had been answered at each shake."""
    answers = [row["seq"] for row in chat.events("assistant/message")]
    return [sum(seq < done.seq for seq in answers) for done in chat.stored().operations]


def input_cost(requests, ratio=50):
    cost = ratio * requests[0].tokens
    for before, after in pairwise(requests):
        is_cached = after.messages[: len(before.messages)] == before.messages
        cost += before.tokens + ratio * (after.tokens - before.tokens) if is_cached else ratio * after.tokens
    return cost


def test_a_long_turn_costs_less_and_the_model_sees_every_result(start):
    lean, plain = start(LEAN, **SDK).chat(name="lean"), start(LEAN | {"auto": False}, **SDK).chat(name="off")
    for chat in (lean, plain):
        chat.say("Work.", *steps(120))

    assert {(done.actor, done.reason) for done in lean.stored().operations} == {("auto", "lean")}
    assert input_cost(lean.requests) < 0.9 * input_cost(plain.requests)
    assert all(filler(9600, n) in request.text for n, request in enumerate(lean.requests[1:]))
    assert min(request.tokens for request in lean.requests[10:]) > 12_000


def test_a_short_session_is_left_alone(start):
    chat = start(LEAN, **SDK).chat()
    chat.say("Work.", *steps(20))
    assert chat.replacements() == []


def test_the_rent_survives_a_restart_and_a_fork(start):
    lab = start(LEAN, **SDK)
    whole, restarted = lab.chat(), lab.chat()
    for chat in (whole, restarted):
        chat.say("Work.", *steps(20))
    whole.say("More.", *steps(25))
    forked = restarted.fork()
    lab.restart(LEAN)
    restarted.say("More.", *steps(25))

    assert shaken_at(restarted) == shaken_at(whole) != []
    forked.say("More.", *steps(25))
    assert shaken_at(forked)[0] <= shaken_at(whole)[0]


@pytest.mark.parametrize("mid_answer", [False, True])
def test_it_shakes_at_once_when_the_user_has_chosen_another_model(start, mid_answer):
    chat = start(LEAN, **SDK).chat(turns(8, size=12_000))
    chat.say()
    assert chat.replacements() == []

    rows = chat.events()
    selection = {"provider": "deepseek-official", "model": "another"}
    at = chat.events("assistant/message")[-1]["seq"] if mid_answer else len(rows)
    rows.insert(at, {"type": "model/selection", "time": rows[at - 1]["time"], "data": selection})
    switched = chat.lab.chat([row | {"seq": seq} for seq, row in enumerate(rows)])
    switched.say()
    assert [done.reason for done in switched.stored().operations] == ["lean"]
