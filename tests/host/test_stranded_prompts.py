"""A prompt that a crash left between the inbox and the conversation."""

import sys
import time

import pytest

from tests.support.lab import interpreter
from tests.support.stories import bulky

PROMPT = "The stranded prompt."


def crashed(lab):
    """The log of a session whose host died as a shake began, just before the prompt was logged."""
    whole = lab.chat(bulky())
    whole.command("/shake")
    whole.say(PROMPT)
    return whole.events()[: whole.events("plugin:")[1]["seq"]]


def returned(lab):
    chat = lab.chat(crashed(lab))
    deadline = time.monotonic() + 10
    while not chat.queued():
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return chat


def test_it_returns_to_the_queue_once_and_goes_out_with_the_next_prompt(lab):
    chat = returned(lab)
    lab.host.flush(chat.id)
    lab.host.kill()
    lab.restart()
    chat.command("/shake status")
    assert chat.queued() == [PROMPT]
    assert f"{PROMPT}\nNext." in chat.say("Next.").text
    assert chat.say().text.count(PROMPT) == 1


def test_once_the_user_has_discarded_it_it_stays_away(lab):
    chat = returned(lab)
    chat.fault("discard")
    lab.host.reopen(chat.id)
    assert PROMPT not in chat.say().text


def test_typing_it_again_does_not_double_it(lab):
    assert returned(lab).say(PROMPT).text.count(PROMPT) == 1


def test_a_fork_leaves_it_to_its_own_session(lab):
    chat = returned(lab)
    assert PROMPT not in chat.fork().say().text
    assert PROMPT not in chat.fork(chat.events("turn/end")[-1]["seq"]).say().text
    assert chat.say().text.count(PROMPT) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in interpreter is a shell script")
@pytest.mark.parametrize("throws", [0, 1, 2], ids=["no fault", "an append throws", "the closing append too"])
def test_it_outlasts_a_turn_without_the_engine_whatever_becomes_of_that_steps_shake(start, tmp_path, throws):
    python = interpreter(tmp_path / "python")
    lab = start(python=python)
    rows = crashed(lab)
    python.unlink()
    lab.engines()[0].kill()
    chat = lab.chat(rows)
    assert PROMPT not in chat.say().text

    interpreter(python)
    chat.fault("failAppend", times=throws, types=["plugin:"])
    assert chat.say().text.count(PROMPT) == 1
    assert chat.say().text.count(PROMPT) == 1
