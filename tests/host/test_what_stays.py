"""A shake takes what the model can do without, and leaves what it, the user or DSH still needs."""

import re
from base64 import urlsafe_b64encode
from pathlib import Path

import pytest

from dsh_ebb.domain.conversation.refs import REF
from tests.support.lab import calling
from tests.support.script import Script, Use
from tests.support.stories import bulky, turns
from tests.support.tiers import offered
from tests.testbed import Call, Reply, emit, filler, plugin_row
from tests.testbed.summariser import compress_call

SMALL = {"window": 64_000, "model_window": 64_000, "profile": "sdk", "upload_log": False}
GROWTH = {"notice": {"growthTokens": 10_000}}
ORDER = "Call compress once"
REPORT = filler(30_000, "report")


def test_results_that_cross_the_line_stay_until_the_model_has_seen_them(start):
    chat = start({"auto": True}, **SMALL).chat(turns(12, size=9000))
    request = chat.say("Work.", Reply(calls=[emit(8000, seed=f"new{n}") for n in range(6)]))
    assert chat.statuses() == [("deep-shake", "completed")]
    assert request.results[-6:] == [filler(8000, f"new{n}") for n in range(6)]


@pytest.mark.parametrize("kind", ["subagent-settled", "agent-message"])
def test_deep_takes_a_subagents_report(lab, kind):
    script = Script().turn("Delegate.")
    script.user(REPORT, kind, senderSessionId="child-7")
    chat = lab.chat(script.padding())
    text = chat.shake("/shake deep").text
    assert REPORT not in text
    assert "- report from agent child-7, 30000 chars → " in text
    assert REPORT in chat.readable()[0]


@pytest.mark.parametrize("kind", ["agent-message", "im"])
def test_a_subagents_task_and_outside_chat_input_are_prompts(lab, kind):
    script = Script().begin(None).step(say="Ready.").end()
    script.user(REPORT, kind)
    script.begin(None).step([Use(filler(9000))]).end()
    script.user(REPORT, kind)
    assert lab.chat(script.padding()).shake("/shake deep").text.count(REPORT) == 2


def test_an_obeyed_reminder_leaves_with_the_compression(start):
    chat = start(GROWTH).chat(turns(4))

    def obey(request):
        assert ORDER in request.text
        return Reply(calls=[compress_call(request.text, {"l0": "Done."})])

    request = chat.say("Work.", Reply(calls=[emit(44_000)]), Reply("ok"), obey)
    assert "Compressed." in request.text
    assert ORDER not in request.text


@pytest.mark.parametrize("line", ["/shake", "/shake deep"])
def test_a_declined_reminder_leaves_with_the_next_shake_and_is_worth_none_of_its_own(start, line):
    chat = start(GROWTH).chat(turns(4, size=400))
    chat.say("Work.", Reply(calls=[emit(44_000)]), Reply("ok"), Reply("Not now."))
    assert ORDER in chat.say().text
    assert "Nothing to shake" in chat.command("/shake")
    chat.say(filler(15_000))
    assert ORDER not in chat.shake(line).text


def test_a_wake_up_does_not_count_as_a_kept_turn(start):
    chat = start(GROWTH).chat(turns(4))
    chat.say("Turn five.", Reply(calls=[emit(44_000)]), Reply("ok"), Reply("Not now."))
    chat.say("Turn seven.")
    assert len(chat.events("turn/start")) == 7
    assert offered(chat)["l0"][-1] == "T4"


@pytest.mark.parametrize("line", ["/shake", "/shake deep"])
@pytest.mark.parametrize("unit", ["x", "潮"], ids=["cut by DSH", "cut by the shell"])
def test_a_cut_output_keeps_its_file_and_its_failure_in_sight(start, line, unit):
    chat = start({"protectedTokens": 0}, profile="sdk").chat()
    command = f"yes {unit * 63} | head -n 1000; exit 3"
    chat.say("Run it.", calling("bash", description="Print", command=command))
    request = chat.shake(line)
    ending = r"failed, exit code 3; \d+ chars" if "deep" in line else "failed"
    [path] = re.findall(rf"\({ending}; DSH cut the output and saved all of it in (\S+)\)", request.text)
    assert Path(path).read_text("utf-8").count(unit * 63) == 1000
    assert "Nothing is lost" not in request.system


def test_the_tools_alone_explain_placeholders_and_history(lab):
    [tool] = [tool for tool in lab.chat().say().tools if tool["name"] == "shake_read"]
    for words in ("[Removed", "[History]", "never new words from the user"):
        assert words in tool["description"]


def test_a_model_that_writes_a_placeholder_into_a_file_is_told_in_that_step(start):
    chat = start(profile="sdk").chat(bulky())
    placeholder = chat.shake().results[0]
    chat.say()
    write = calling("write", file_path="copy.txt", content=f"first\n{placeholder}\n")
    repair = calling("edit", file_path="copy.txt", old_string=placeholder, new_string="second")
    chat.say("Copy it.", write, repair)
    after_write, after_repair = chat.requests[-2:]
    assert "passed on a [Removed …] placeholder" in after_write.messages[-1]["content"][-1]["text"]
    assert after_repair.text.count("passed on a [Removed …] placeholder") == 1


def test_a_session_that_is_mentioned_after_a_deep_shake_still_has_its_answers(start):
    lab = start(profile="sdk", patches=[plugin_row("references", "@deepseek-ai/dsh-session-reference")])
    script = Script().begin("Which port?").step([Use(filler(9000))], think=filler(3000))
    shaken = lab.chat(script.step(say="It is 54329.", think="That settles it.").end().padding())
    assert REF.search(shaken.shake("/shake deep").text)
    lab.host.flush(shaken.id)
    mention = "dsh-session:" + urlsafe_b64encode(f'"{shaken.id}"'.encode()).decode().rstrip("=")
    assert "It is 54329." in lab.chat().say(f"See {mention}").text


def test_a_turns_usage_figure_goes_only_where_dshs_own_pruner_would_take_it_too(start):
    usage = plugin_row("usage", Path(__file__).parents[1] / "support" / "usage.mjs")
    lab = start({"protectedTokens": 0}, profile="sdk", patches=[usage])

    def shown_after(change):
        chat = lab.chat()
        chat.say("Work.", Reply(calls=[Call("emit", {"size": 20_000})]))
        change(chat)
        chat.say()
        return lab.host.verb("turnUsage", session=chat.id, turn=1) is not None

    assert shown_after(lambda chat: None)
    assert shown_after(lambda chat: chat.command("/shake deep"))
    assert not shown_after(lambda chat: chat.command("/shake"))
    assert not shown_after(lambda chat: lab.host.prune(chat.id))
