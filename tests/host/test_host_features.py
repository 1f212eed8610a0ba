"""The plugin beside the host's other features: goals, session references, plans, one-shot runs and forks."""

import os
import subprocess
import time

from deepseek_harness_runtime import bundled_runtime_path

from dsh_ebb import sdk_patch
from dsh_ebb.domain.conversation.refs import REF
from tests.support.lab import calling
from tests.support.script import IMAGE, Script, Use, text
from tests.support.stories import OUTPUTS, bulky, turns
from tests.support.tiers import compress, key, layout
from tests.testbed import Call, Reply, emit, filler, plugin_row

GROWTH = {"notice": {"growthTokens": 5000}}


def test_a_prompt_that_the_host_refuses_fails_no_later_turn(start):
    references = plugin_row("session-reference", "@deepseek-ai/dsh-session-reference")
    lab = start(profile="sdk", patches=[references])
    # Loaded last, our hook encloses the one that refuses.
    lab.host.set_plugin("dsh-ebb", enabled=False)
    lab.host.set_plugin("dsh-ebb", enabled=True)
    chat = lab.chat(turns(1))

    assert chat.try_to_say("See dsh-session:nonsense").finish_reason == "error"
    request = chat.say("Never mind.")
    assert request.text.count("Never mind.") == 1
    assert "nonsense" not in request.text


def test_a_goal_round_that_was_stopped_does_not_block_the_next_prompt(start):
    chat = start(profile="sdk").chat(turns(1))
    # The first flush is the goal's own, and the second is the one before its step.
    chat.fault("holdFlush", skip=1)
    chat.command("/goal Finish the work.")
    chat.fault("awaitHeldFlush")
    chat.host.abort(chat.id)
    chat.fault("releaseFlush")
    while len(chat.events("turn/end")) < 2:
        time.sleep(0.01)

    assert "Something else." in chat.say("Something else.").text


def test_a_reminder_does_not_wake_an_agent_that_a_tool_told_to_wait_for_the_user(start):
    chat = start(GROWTH).chat(turns(4))
    chat.fault("concludeTurnsWith", name="dismiss")
    chat.say("Plan it.", Reply(calls=[emit(24_000)]), calling("dismiss", size=10))
    assert len(chat.requests) == 2

    assert "The context has grown" in chat.say("Do it my way.").text


def test_a_headless_run_prints_the_answer_to_its_task_and_hears_its_reminder_next_time(start):
    lab = start(profile="sdk")
    chat = lab.chat(turns(4))
    lab.host.close(chat.id)
    (lab.host.cwd / "notes.txt").write_text(filler(30_000), encoding="utf-8")
    patch = sdk_patch(GROWTH, wake=True, folder=lab.home / "plugin")
    environment = {
        "DSH_HOME": str(lab.home),
        "DSH_TELEMETRY_MODE": "DISABLED",
        "DEEPSEEK_BASE_URL": lab.model.url,
        "DEEPSEEK_API_KEY": "scripted",
    }

    def run(task):
        return subprocess.check_output(
            [
                bundled_runtime_path(),
                "--profile",
                "headless",
                "--patch",
                patch,
                "--session-id",
                chat.id,
                task,
            ],
            cwd=lab.host.cwd,
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            encoding="utf-8",
            timeout=60,
        )

    lab.model.queue(calling("read", file_path="notes.txt"), Reply("The answer."))
    assert run("Read the notes.") == "The answer.\n"
    run("Next task.")
    assert "The context has grown" in chat.requests[-1].text
    lab.host.open(chat.id)


def test_a_forked_subagent_reads_back_what_its_parent_shook(start):
    lab = start(profile="sdk")
    chat = lab.chat(bulky())
    ref = REF.findall(chat.shake().text)[0]

    def policy(request):
        just_forked = request.session != chat.id and not request.last_result.startswith("[T1 ")
        return calling("shake_read", ref=ref, limit=30) if just_forked else Reply("ok")

    lab.model.policy = policy
    delegate = Call("subagent_fork", {"description": "x", "prompt": "Look it up."})
    chat.say("Delegate.", Reply(calls=[delegate]))

    child = [request for request in lab.model.requests if request.session != chat.id][-1]
    assert child.last_result.partition("\n")[2] == OUTPUTS[0][:30]
    assert lab.host.judge(child.session) == {child.session: "ok"}


def test_an_image_that_the_host_offloaded_stays_offloaded_when_its_result_is_shaken(start):
    script = Script().turn("Look.", Use([text(OUTPUTS[0]), IMAGE], "read_image"))
    [seq] = [row["seq"] for row in script.rows if row["type"] == "tool/result"]
    script.add("image/offload", {"targets": [{"seq": seq, "imageIndexes": [0]}]})
    chat = start(profile="sdk").chat(script.padding())

    assert OUTPUTS[0] not in chat.shake().text
    [rewritten] = chat.replacements()
    assert rewritten["data"]["message"]["content"][1] == IMAGE | {"offloaded": True}
    assert chat.stored().host_tokens == sum(chat.host.surface(chat.id).tokens)


def test_the_host_restores_its_instructions_and_skill_catalog_after_a_block_covers_them(start):
    lab = start(profile="sdk")
    skill = lab.host.cwd / ".dsh" / "skills" / "release.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\nname: release\ndescription: How to release.\n---\nTag it.", encoding="utf-8")
    (lab.host.cwd / "AGENTS.md").write_text("Always use tabs.", encoding="utf-8")
    chat = lab.chat()
    for number in range(4):
        chat.say("Work.", Reply(calls=[emit(3000, seed=number)]))
    compress(chat, l0=key("T1"))

    assert layout(chat) == [(1, "T1")]
    for standing in ("Always use tabs.", "How to release.", "Current runtime"):
        assert chat.search(standing)
        assert chat.requests[-1].text.count(standing) == 1
