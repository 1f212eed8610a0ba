"""Reminders come on a crossing, once, and only when a call could succeed."""

from tests.support.lab import calling
from tests.support.stories import turns
from tests.support.tiers import compress, key, layout, offered
from tests.testbed import Call, Reply, Request, emit, filler
from tests.testbed.summariser import compress_call

STATUS = "[dsh-ebb status, not the user's words]"
SMALL = {"window": 64_000, "upload_log": False}
GROWTH = {"notice": {"growthTokens": 10_000}}


def reminders(chat):
    messages = [event["data"] for event in chat.events("user/message")]
    return [message for message in messages if message["content"][0]["text"].startswith(STATUS)]


def grow(chat, tokens):
    return chat.say("Work.", Reply(calls=[emit(tokens * 4)]))


def test_the_line_reminds_within_the_step_and_once_even_across_a_restart(start):
    lab = start(**SMALL)
    chat = lab.chat(turns(10, size=16_000))
    assert STATUS not in chat.say().text
    request = grow(chat, 4000)
    assert "has reached the line" in request.text
    assert "carry on with the task" in request.text

    chat.say()
    lab.restart()
    chat.say()
    [reminder] = reminders(chat)
    assert reminder["source"] == {"kind": "cordis-host-runner"}
    assert chat.events("plugin:")[0]["data"]["id"] == reminder["id"]
    assert chat.replacements() == []


def test_at_the_line_only_the_current_turn_is_kept_and_falling_below_rearms(start):
    chat = start(**SMALL).chat(turns(10, size=16_000))
    chat.say()
    assert offered(chat)["l0"][-1] == "T9"
    chat.say("Work.", Reply(calls=[emit(16_000)]), calling("compress", l0=key("T11")))
    assert layout(chat) == [(1, "T1–T11")]
    for _ in range(4):
        grow(chat, 11_000)
    assert chat.records().count("reminder") == 2


def test_a_jump_in_reported_usage_ends_a_quiet_spell(start, monkeypatch):
    chat = start(**SMALL).chat(turns(4))
    chat.say(), chat.say()
    monkeypatch.setattr(Request, "tokens", 45_000)
    assert "has reached the line" in grow(chat, 10).text


def test_no_reminder_comes_while_nothing_can_be_compressed(start):
    chat = start(**SMALL).chat()
    chat.say("Work.", *(Reply(calls=[emit(18_000, seed=n)]) for n in range(10)))
    assert reminders(chat) == []
    assert STATUS in chat.say().text


def test_the_line_lies_under_the_hosts_own_threshold(start):
    chat = start(window=128_000, max_tokens=8000, headroom=65_536, profile="sdk").chat()
    chat.say()
    assert f"The line is at {round((128_000 - 8000 - 65_536) * 0.9):,}" in chat.tool("context_map")


def test_growth_wakes_the_model_for_one_turn_and_declining_shortens_the_wait(start):
    lab = start(GROWTH)
    chat = lab.chat(turns(4))
    grow(chat, 6000)
    assert reminders(chat) == []

    woken = grow(chat, 5000)
    assert "The context has grown by 11," in woken.text
    assert "this turn is for nothing else" in woken.text
    assert len(chat.events("turn/start")) == 4 + 2 + 1

    lab.restart(GROWTH)
    grow(chat, 3000)
    assert len(reminders(chat)) == 1
    grow(chat, 1500)
    assert len(reminders(chat)) == 2


def test_a_reminder_licenses_compress_which_restores_the_full_wait(start):
    chat = start(GROWTH).chat(turns(4))

    def answer(request):
        return Reply(calls=[compress_call(request.text, {"l0": "Done."})])

    request = chat.say("Work.", Reply(calls=[emit(44_000)]), Reply("ok"), answer)
    assert layout(chat) == [(1, "T1–T3")]
    assert (
        "report in a sentence or two, in the conversation's language, and stop"
        in request.text.rpartition("Compressed.")[2]
    )
    grow(chat, 9000)
    assert len(reminders(chat)) == 1


def test_a_woken_turn_cannot_wake_another(start):
    chat = start(GROWTH).chat(turns(4))
    chat.say("Work.", Reply(calls=[emit(44_000)]), Reply("ok"), Reply(calls=[emit(44_000)]))
    assert len(reminders(chat)) == 1


def test_growth_with_nothing_to_compress_is_silent_and_halves_the_wait(start):
    chat = start(GROWTH).chat()
    grow(chat, 11_000)
    assert (reminders(chat), chat.records()) == ([], ["growth-passed"])
    chat.say(), chat.say()
    grow(chat, 5500)
    assert len(reminders(chat)) == 1


def test_a_reminder_that_a_crash_cut_off_comes_exactly_once(start):
    lab = start(GROWTH)
    chat = lab.chat(turns(4))
    grow(chat, 11_000)
    rows, [record] = chat.events(), chat.events("plugin:")
    for last in range(record["seq"], len(rows)):
        cut = lab.chat(rows[: last + 1])
        cut.say(), cut.say()
        assert len(reminders(cut)) == 1, rows[last]["type"]


def test_a_zone_over_its_quota_reminds_once(start):
    chat = start({"budget": {"l1": 0.01}}, **SMALL).chat(turns(10))
    compress(chat, l0=key("T2", 3000))
    assert reminders(chat) == []
    compress(chat, l0=key("T4", 3000))
    chat.say(), chat.say()
    [reminder] = reminders(chat)
    assert "L1 is over its quota." in reminder["content"][0]["text"]


def test_reminders_can_be_turned_off_and_skip_an_agent_without_compress(start):
    lab = start({"notice": {"enabled": False, "growthTokens": 1000}})
    silenced = lab.chat(turns(4))
    grow(silenced, 5000)
    lab.restart({"notice": {"growthTokens": 1000}})
    denied = lab.chat(turns(4))
    lab.host.deny_tools("compress", session=denied.id)
    grow(denied, 5000)
    assert silenced.records() == denied.records() == []


def test_a_subagent_is_reminded_at_its_first_step_and_never_woken(start):
    chat = start(GROWTH).chat(
        turns(4), header={"origin": "subagent", "parentSession": "p", "delegationDepth": 1}
    )
    grow(chat, 11_000)
    assert reminders(chat) == []

    request = chat.say("Next task.", Reply(calls=[emit(10)]), calling("compress", l0=key("T1")))
    assert "carry on with the task" in reminders(chat)[0]["content"][0]["text"]
    assert "only as its first step" in request.last_result
    chat.say("Next task.", calling("compress", l0=key("T1")))
    assert layout(chat) == [(1, "T1")]


def test_two_hundred_turns_pass_through_every_tier_and_every_original_reads_back(start):
    lab = start(window=64_000, model_window=64_000, profile="sdk", upload_log=False)
    summaries = {"l0": filler(6000), "l1": filler(4000), "l2": filler(2500), "l3": filler(1500)}

    def policy(request):
        newest = request.messages[-1]["content"][-1].get("text", "")
        if newest.startswith(STATUS):
            return Reply(calls=[compress_call(newest, summaries)])
        number = len(originals)
        if newest.startswith(("Task", "Current runtime")):
            originals.extend([f"Thinking about {number}.", filler(5000, number)])
            return Reply(reasoning=originals[-2], calls=[Call("emit", {"size": 5000, "seed": number})])
        originals.append(f"Answer {number}.")
        return Reply(originals[-1])

    lab.model.policy, originals, chat = policy, [], lab.chat()
    for turn in range(200):
        originals.append(f"Task {turn} 任务.")
        chat.say(originals[-1])

    stored = chat.stored()
    assert lab.model.summaries == []
    assert {done.actor for done in stored.operations} == {"model"}
    assert {level for level, _ in layout(chat)} == {1, 2, 3}
    assert not any("Refused" in request.last_result for request in chat.requests)
    surface = [
        event["data"].get("message", event["data"])
        for event in chat.events()
        if event["seq"] in stored.surface
    ]
    in_context = {block.get("text") for message in surface for block in message["content"]}
    for original in set(originals) - in_context:
        assert original in [stored.read(hit.ref) for hit in stored.search(original[:40]).hits]
