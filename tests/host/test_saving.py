"""Only a failed save stops a request, and then the prompt is kept."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.stories import OUTPUTS, bulky


@pytest.mark.parametrize("mode", ["throw", "false"])
def test_a_shake_that_could_not_be_saved_never_runs(lab, mode):
    chat = lab.chat(bulky())
    chat.fault("failFlush", times=1, mode=mode)
    assert "could not save" in chat.refusal("/shake")
    assert OUTPUTS[0] in chat.say().text
    assert [(done.status, done.cause) for done in chat.stored().operations] == [("cancelled", "unsaved")]


def test_a_cancellation_that_could_not_be_saved_still_holds(lab):
    chat = lab.chat(bulky())
    chat.command("/shake")
    chat.fault("failFlush", times=1)
    assert "could not save" in chat.refusal("/shake cancel")
    assert OUTPUTS[0] in chat.say().text


@pytest.mark.parametrize("profile", ["sdk-minimal", "sdk"])
def test_requests_wait_for_a_save_and_every_prompt_arrives_once(start, profile):
    lab = start(profile=profile)
    chat, other = lab.chat(bulky()), lab.chat()
    chat.command("/shake")
    chat.fault("failFlush")
    for prompt in ("Prompt one.", "Prompt two."):
        assert "could not save" in chat.try_to_say(prompt).error["message"]
    assert chat.requests == []
    other.say()

    chat.fault("clearFaults")
    text = chat.say("Prompt three.").text

    assert [line for line in text.splitlines() if line.startswith("Prompt ")] == [
        "Prompt one.",
        "Prompt two.",
        "Prompt three.",
    ]
    assert OUTPUTS[0] not in text
    assert chat.statuses() == [("shake", "completed")]


def test_a_prompt_outlives_the_hosts_own_failed_save(start):
    chat = start(profile="sdk").chat(bulky())
    chat.fault("failFlush")
    assert chat.try_to_say("Keep me.").finish_reason == "error"
    chat.fault("clearFaults")
    assert chat.say().text.count("Keep me.") == 1


@pytest.mark.parametrize("discards", [False, True], ids=["a stop", "a discarding cancel"])
def test_a_cancel_during_a_shake_sends_no_request_and_treats_the_prompt_as_queued(lab, discards):
    chat = lab.chat(bulky())
    chat.command("/shake")
    chat.fault("holdFlush")
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(chat.try_to_say, "Keep me.")
        chat.fault("awaitHeldFlush")
        if discards:
            chat.fault("discard")
        else:
            lab.host.abort(chat.id)
        chat.fault("releaseFlush")
        assert turn.result().finish_reason == "aborted"
    assert chat.requests == []
    assert chat.say().text.count("Keep me.") == (0 if discards else 1)


def test_a_prompt_sent_during_the_command_waits_for_it(lab):
    chat = lab.chat(bulky())
    chat.fault("holdFlush")
    with ThreadPoolExecutor() as pool:
        command = pool.submit(chat.command, "/shake")
        chat.fault("awaitHeldFlush")
        assert "busy" in chat.refusal("/shake")
        turn = pool.submit(chat.say, "Meanwhile.")
        chat.fault("releaseFlush")
        assert "scheduled" in command.result()
        assert OUTPUTS[0] not in turn.result().text


def test_unloading_leaves_no_engine_and_reloading_resumes(lab):
    chat = lab.chat(bulky())
    chat.command("/shake")
    [engine] = lab.engines()
    lab.host.set_plugin("dsh-ebb", enabled=False)
    engine.wait(10)
    request = chat.say()
    assert OUTPUTS[0] in request.text
    assert "shake_read" not in request.tool_names
    assert lab.host.command(chat.id, "/shake").kind == "unknown"

    lab.host.set_plugin("dsh-ebb", enabled=True)
    assert OUTPUTS[0] not in chat.say().text


def test_unloading_tries_once_more_to_save(lab):
    chat = lab.chat(bulky())
    chat.fault("failFlush", times=2)
    chat.refusal("/shake")
    lab.host.set_plugin("dsh-ebb", enabled=False)
    # The second injected failure is spent only if unloading made its attempt.
    assert lab.host.flush(chat.id)
