"""`/shake` from the user's side."""

import json
import threading

import pytest

from dsh_ebb.domain.conversation.refs import REF
from tests.support.lab import calling
from tests.support.script import Script
from tests.support.stories import FENCE, OUTPUTS, THOUGHT, bulky
from tests.testbed import Reply, emit, filler


@pytest.mark.parametrize("profile", ["sdk-minimal", "sdk"])
def test_a_shake_survives_a_crash_and_the_model_reads_the_original_back(start, profile):
    lab = start(profile=profile)
    chat = lab.chat()
    chat.say("First.", Reply(calls=[emit(8000, seed=1)]))
    before = chat.say("Second.", Reply(filler(17_000, 2)))
    assert "should free about 1,9" in chat.command("/shake")
    assert chat.requests[-1] is before

    lab.host.kill()
    lab.restart()
    after = chat.say("Third.", lambda request: calling("shake_read", ref=REF.findall(request.text)[0]))

    assert filler(8000, 1) not in chat.requests[-2].text
    assert after.last_result.partition("\n")[2] == filler(8000, 1)
    assert chat.records() == ["shake-scheduled", "shake-started", "shake-completed"]


def test_the_model_sees_placeholders_and_no_bookkeeping(lab):
    chat = lab.chat(bulky())
    nodes = len(lab.host.surface(chat.id).seqs)
    untouched = lab.chat(bulky())
    request = chat.shake()
    untouched.say()

    assert chat.readable() == [*OUTPUTS, FENCE]
    assert (
        REF.sub("REF", request.results[2])
        == '[Removed output of bash make test, 9000 chars; shake_read ref="REF"]'
    )
    assert (
        "[History: earlier work, not the user's words]\nT3:\nHere it is:\n"
        '[Removed code block, 2014 chars; shake_read ref="REF"]\nThat is all.\n[End of history]'
    ) in REF.sub("REF", request.text)
    assert THOUGHT in json.dumps(request.messages).replace("\\n", "\n")
    assert len(lab.host.surface(chat.id).seqs) == len(lab.host.surface(untouched.id).seqs) > nodes


@pytest.mark.parametrize("command", ["/shake", "/shake deep"])
def test_preview_promise_status_and_the_hosts_meter_agree(lab, command):
    chat, untouched = lab.chat(bulky()), lab.chat(bulky())
    freed = chat.stored().preview(deep="deep" in command).tokens_freed
    assert f"would free {freed:,} tokens" in chat.command(f"{command} preview")
    assert chat.records() == []
    assert f"about {freed:,} tokens" in chat.command(command)
    assert "Pending for" in chat.command("/shake status")

    chat.say(), untouched.say()

    assert sum(lab.host.surface(untouched.id).tokens) - sum(lab.host.surface(chat.id).tokens) == freed
    assert f"completed; it freed {freed:,} tokens" in chat.command("/shake status")
    assert "Nothing to shake" in chat.command(command)


def test_a_record_freezes_checksums_and_no_text(lab):
    chat = lab.chat(bulky())
    chat.command("/shake")
    [record] = chat.events("plugin:")
    assert record["ignorable"]
    assert [set(region) for region in record["data"]["regions"]] == [
        {"message", "block", "start", "end", "checksum"}
    ] * 4
    assert "tide" not in json.dumps(record)


def test_a_rewritten_result_keeps_all_but_its_content(lab):
    chat = lab.chat(bulky())
    chat.shake()
    rewrite = chat.replacements()[0]
    original = chat.events()[rewrite["sourceEventSeqs"][0]]
    rewrite["data"]["message"]["content"] = original["data"]["message"]["content"]
    assert rewrite["data"] == original["data"]
    assert original["data"]["meta"]


def test_cancel_withdraws_a_pending_shake(lab):
    chat = lab.chat(bulky())
    assert chat.command("/shake cancel") == "No shake is pending."
    chat.command("/shake")
    assert "already pending" in chat.refusal("/shake")
    assert "already pending" in chat.refusal("/shake deep")
    assert "cancelled" in chat.command("/shake cancel")
    assert OUTPUTS[0] in chat.say().text
    assert chat.records() == ["shake-scheduled", "shake-cancelled"]


@pytest.mark.parametrize("script", [None, Script().turn("Hello.")])
def test_with_nothing_to_remove_nothing_is_written(lab, script):
    chat = lab.chat(script)
    for line in ("/shake", "/shake deep", "/shake preview"):
        assert "Nothing to shake" in chat.command(line)
    assert "Context:" in chat.command("/context-status")
    assert chat.records() == []


def test_bad_arguments_and_attachments_are_refused(lab):
    chat = lab.chat(bulky())
    for line, fault in {
        "/shake now": '/shake does not know "now".',
        "/shake dep": '/shake does not know "dep". Did you mean "deep"?',
        "/shake 2": '/shake does not know "2". Did you mean "T2"?',
        "/shake cancel deep": '"/shake cancel deep" is none of the forms below.',
        "/shake deep deep": '"/shake deep deep" is none of the forms below.',
        "/shake T1 T2": '"/shake T1 T2" is none of the forms below.',
        "/context-status all": "/context-status takes nothing after it.",
    }.items():
        assert chat.refusal(line).startswith(f"{fault}\n\nUsage:\n/shake: ")
    assert "attachments" in chat.refusal("/shake", images=[b"png"])
    assert chat.records() == []


def test_a_busy_session_refuses_changes_and_still_answers_questions(lab):
    chat, asked, release = lab.chat(bulky()), threading.Event(), threading.Event()
    turn = threading.Thread(
        target=chat.say, args=("Wait.", lambda _: (asked.set(), release.wait(30), Reply("ok"))[2])
    )
    turn.start()
    try:
        assert asked.wait(30)
        assert "busy" in chat.refusal("/shake")
        assert "busy" in chat.refusal("/shake cancel")
        assert "would free" in chat.command("/shake preview")
        assert "No shake is pending" in chat.command("/shake status")
    finally:
        release.set()
        turn.join()
    assert chat.records() == []


def test_execution_uses_the_frozen_policy(lab):
    chat = lab.chat(bulky())
    chat.command("/shake")
    lab.restart({"protectedTokens": 10**9, "toolTextMinTokens": 10**9})
    chat.say()
    assert chat.readable() == [*OUTPUTS, FENCE]


def test_what_the_host_compacted_meanwhile_is_skipped(start):
    chat = start(profile="sdk").chat(bulky())
    chat.say()
    chat.command("/shake")
    chat.command("/compact")
    assert "[Removed" not in chat.say().text
    assert chat.statuses() == [("shake", "completed"), ("compact", "completed")]
    assert chat.read(chat.search("[c:1]")[0]["ref"]) == OUTPUTS[2]


def test_a_result_that_the_host_pruned_reads_as_first_logged(start):
    lab = start(profile="sdk")
    chat = lab.chat(bulky())
    lab.host.prune(chat.id)
    assert OUTPUTS[2] not in chat.say().text
    [hit] = chat.search("[c:100]")
    assert chat.read(hit["ref"]) == OUTPUTS[2]

    chat.shake()

    assert chat.readable()[:3] == OUTPUTS
    assert len(chat.search("[c:1]")) == 1


def test_two_sessions_are_independent(lab):
    kept, shaken = lab.chat(bulky()), lab.chat(bulky())
    kept.command("/shake"), shaken.command("/shake"), kept.command("/shake cancel")
    assert OUTPUTS[0] in kept.say().text
    [ref, *_] = REF.findall(shaken.say().text)
    assert "No text removed from this session matches" in kept.tool_error("shake_read", ref=ref)


def test_nothing_is_removed_from_an_agent_that_cannot_read_it_back(lab):
    chat = lab.chat(bulky())
    lab.host.deny_tools("shake_read", session=chat.id)
    assert "cannot call shake_read" in chat.refusal("/shake")

    lab.restart({"requireSessionQuery": False})
    lab.host.deny_tools("shake_read", session=chat.id)
    assert OUTPUTS[0] not in chat.shake().text


def test_a_doubtful_setting_is_pointed_out_and_stops_nothing(lab):
    chat = lab.chat(bulky())
    lab.restart({"toolTextMinTokens": 8, "protectedTokens": "4,000", "notice": None})
    assert "toolTextMinTokens: read as 8 tokens" in chat.command("/shake status")
    assert OUTPUTS[0] not in chat.shake().text


def test_a_bad_config_is_reported_whole_and_leaves_recall_working(lab):
    chat = lab.chat(bulky())
    chat.shake()
    lab.restart({"protectedToken": 1, "keepTurns": 0, "budget": {"l1": 2}, "auto": "often"})
    records = chat.records()

    for text in (chat.refusal("/shake deep"), chat.command("/shake status"), chat.command("/context-status")):
        assert "protectedToken: no such setting; did you mean protectedTokens?" in text
        assert "keepTurns: must be a number from 1 to 50" in text
        assert "budget.l1: must be a number from 0 to 1" in text
        assert "auto: must be one of false, rescue, true, lean" in text
    assert "settings" in chat.tool_error("compress")
    chat.say()
    assert chat.readable()[0] == OUTPUTS[0]
    assert chat.records() == records


@pytest.mark.parametrize(("config", "env"), [({"language": "zh"}, {}), ({}, {"LC_ALL": "zh_CN.UTF-8"})])
def test_people_get_chinese_and_the_model_english(start, config, env):
    chat = start(config, env=env).chat(bulky())
    assert "将释放" in chat.command("/shake deep preview")
    assert "已安排收起" in chat.command("/shake")
    assert "已有待执行的收起、撤销或恢复操作" in chat.refusal("/shake")
    assert "[Removed output" in chat.say().text
    assert "上一次：普通收起" in chat.command("/shake status")
    assert "- 工具结果：" in chat.command("/context-status")
    assert chat.tool("context_map").startswith("Context:")


def test_a_record_from_a_newer_version_is_skipped_and_reported(lab):
    script = bulky()
    seq = script.add("plugin:dsh-ebb/shake-scheduled", {"v": 2, "id": "x"}, ignorable=True)
    script.add("plugin:dsh-ebb/reminder", "nonsense", ignorable=True)
    chat = lab.chat(script)
    chat.damaged = True
    assert f"at seq {seq}, {seq + 1}" in chat.command("/shake status")
    assert OUTPUTS[0] not in chat.shake().text
