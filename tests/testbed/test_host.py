import base64
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from dsh_ebb.demo import driver
from tests.testbed import OVERFLOW, Call, Host, HostError, Reply, ScriptedModel, emit, filler

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


def types(host, session):
    return [event["type"] for event in host.events(session)]


def test_a_script_drives_a_turn_with_parallel_calls(bare, name):
    calls = (emit(50, fail=True), Call("emit", {"text": "潮\u2028🌊\ud800"}), emit(5000, "a"))
    bare.model.queue(Reply(reasoning="hm", calls=calls), lambda request: Reply(request.results[1]))
    turn = bare.prompt(name, "go")
    assert (turn.finish_reason, turn.text) == ("completed", "潮\u2028🌊\ud800")
    request = bare.model.requests[-1]
    assert request.session == name
    assert request.results[0] == f"Error: {filler(50)}"
    assert request.last_result == filler(5000, "a")
    assert bare.surface(name).total_tokens == pytest.approx(request.tokens, rel=0.02)
    before = bare.surface(name)
    bare.reopen(name)
    assert types(bare, name)[-1] == "session/end-seed"
    assert bare.surface(name) == before
    assert bare.log_path(name).is_file()


def test_a_prompt_can_carry_an_image(bare, name):
    assert bare.prompt(name, "look", images=[PIXEL]).finish_reason == "completed"
    prompt = next(event for event in bare.events(name) if event["type"] == "user/message")
    assert [block["type"] for block in prompt["data"]["content"]] == ["text", "image"]
    bare.reopen(name)


def test_a_direct_tool_call_is_answered_and_not_logged(bare, name):
    result = bare.tool(name, "emit", {"size": 300, "seed": 7})
    assert (result.text, result.is_error) == (filler(300, 7), False)
    bare.deny_tools("emit", session=name)
    assert bare.tool(name, "emit").is_error
    assert "tool/result" not in types(bare, name)


def test_the_host_takes_the_overflow_reply_for_an_overflow(bare, name):
    bare.model.queue(OVERFLOW, OVERFLOW, session=name)
    assert bare.prompt(name, "go").error["code"] == "CONTEXT_WINDOW_EXCEEDED"
    bare.reopen(name)


def test_a_fork_inherits_the_events_up_to_a_seq(bare, name):
    bare.prompt(name, "first question")
    second = bare.prompt(name, "second question")
    bare.fork(name, f"{name}-child", at=second.first_seq - 1)
    bare.reopen(f"{name}-child")
    bare.prompt(f"{name}-child", "third question")
    assert "first question" in bare.model.requests[-1].text
    assert "second question" not in bare.model.requests[-1].text


def test_a_running_turn_can_be_aborted_from_another_thread(bare, name):
    asked = threading.Event()
    bare.model.queue(lambda _: asked.set() or Reply(calls=[emit(10, delayMs=50_000)]), session=name)
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(bare.prompt, name, "go")
        assert asked.wait(30)
        bare.abort(name)
        assert turn.result().finish_reason == "aborted"
    bare.reopen(name)


def test_a_plugin_row_can_be_unloaded_and_loaded_again(bare, name):
    assert bare.command(name, "/nothing").kind == "unknown"
    bare.set_plugin("commands", enabled=False)
    with pytest.raises(HostError, match="no commands service"):
        bare.command(name, "/nothing")
    bare.set_plugin("commands", enabled=True)
    assert bare.command(name, "/nothing").kind == "unknown"


def test_the_driver_wants_its_token_and_a_known_verb(bare, tmp_path):
    forged = tmp_path / "address.json"
    forged.write_text(json.dumps(json.loads(bare._address_file.read_bytes()) | {"token": "guess"}))
    with pytest.raises(HostError, match="wrong token"):
        driver.call(forged, "judge", {"sessions": []}, 30)
    with pytest.raises(HostError, match="unknown verb"):
        bare.verb("constructor")


def test_a_session_survives_a_crash_and_a_shutdown(tmp_path):
    with ScriptedModel(keep=1) as model, Host(tmp_path, model) as host:
        host.prompt("s", "before the crash")
        host.flush("s")
        host.kill()
        with pytest.raises(HostError, match="no answer"):
            host.prompt("s", "to nobody")
        host.restart()
        host.prompt("s", "before the shutdown")
        host.restart()
        host.prompt("s", "after both")
        [request] = model.requests
        assert "before the crash" in request.text
        assert "before the shutdown" in request.text
        host.reopen("s")


def test_a_small_window_makes_the_host_summarise_apart_from_the_script(tmp_path):
    with ScriptedModel(window=24_000) as model, Host(tmp_path, model, window=24_000) as host:
        model.queue(*[Reply(calls=[emit(8000, step)]) for step in range(14)], Reply("done"))
        assert host.prompt("s", "go").text == "done"
        assert model.summaries
        assert len(model.requests) == 15
        model.window = 10
        assert host.prompt("s", "more").error["code"] == "CONTEXT_WINDOW_EXCEEDED"
        host.reopen("s")


def test_the_full_profile_prunes_compacts_and_runs_a_filtered_subagent(tmp_path):
    with ScriptedModel() as model, Host(tmp_path, model, "sdk") as host:
        host.deny_tools("read")
        delegate = Call("subagent", {"description": "look around", "prompt": "the child's task"})
        model.queue(Reply(calls=[emit(20_000), delegate]), session="boss")
        assert host.prompt("boss", "go").finish_reason == "completed"
        [child] = [request for request in model.requests if request.session != "boss"]
        assert "the child's task" in child.text
        assert "read" in set(model.requests[0].tool_names) - set(child.tool_names)

        host.prune("boss")
        host.prompt("boss", "again")
        assert len(model.requests[-1].results[0]) < 6000
        assert "attachments" in host.command("boss", "/compact", images=[PIXEL]).text
        assert host.command("boss", "/compact").kind == "success"
        assert len(model.summaries) == 1
        host.reopen("boss")
        assert set(host.judge("boss", child.session).values()) == {"ok"}
