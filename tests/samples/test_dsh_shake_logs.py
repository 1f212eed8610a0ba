"""Logs written by dsh-shake itself."""

import json

import pytest

from dsh_ebb.infra.dsh.logfile import LogFile

OUTCOMES = {
    "pending": ("scheduled", "completed"),
    "interrupted": ("executing", "completed"),
    "staged": ("executing", "completed"),
    "completed": ("completed", "completed"),
    "cancelled": ("cancelled", "cancelled"),
    "failed": ("failed", "failed"),
    "fork-of-pending": ("inherited", "inherited"),
    "fork-of-completed": ("completed", "completed"),
    "pruned-then-shaken": ("completed", "completed"),
}


def load(samples, lab, name):
    expected = json.loads((samples / "dsh-shake-logs" / "expected.json").read_bytes())[name]
    log = LogFile(samples / "dsh-shake-logs" / expected["file"])
    header = {"isSeeded": True, "parentSession": log.header.parent_session} if log.header.is_seeded else None
    return lab.chat(list(log.rows()), name, header), expected


def statuses(chat):
    return [done.status for done in chat.stored().operations if done.actor == "dsh-shake"]


@pytest.mark.parametrize("name", OUTCOMES)
def test_refs_read_and_open_requests_recover(samples, lab, name):
    chat, expected = load(samples, lab, name)
    before, after = OUTCOMES[name]
    assert statuses(chat) == [before]
    assert {ref: chat.read(ref) for ref in expected["readable"]} == expected["readable"]
    for ref in expected["denied"] if name != "pruned-then-shaken" else ():
        assert "No text removed" in chat.tool_error("shake_read", ref=ref)

    chat.say()

    assert statuses(chat) == [after]
    if after == "completed":
        originals = expected["readable"] | {ref: denied["text"] for ref, denied in expected["denied"].items()}
        assert {ref: chat.read(ref) for ref in originals} == originals
    assert len(chat.records()) == {"scheduled": 2, "executing": 1}.get(before, 0)


def test_its_ref_to_a_pruned_result_also_leads_to_the_whole(samples, lab):
    chat, expected = load(samples, lab, "pruned-then-shaken")
    [ref] = expected["denied"]
    [whole] = chat.value("shake_read", ref=ref)["beforePruning"]
    assert chat.read(whole) == chat.events("tool/result")[0]["data"]["message"]["content"][0]["text"]


def test_its_pending_request_can_be_cancelled(samples, lab):
    chat, _ = load(samples, lab, "pending")
    chat.command("/shake cancel")
    chat.say()
    assert (statuses(chat), chat.replacements()) == (["cancelled"], [])
