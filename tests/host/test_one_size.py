"""Every size that a person or the model reads is on the basis of DSH's meter, and every statement is true."""

import re
from random import Random

import pytest

from dsh_ebb import write_report
from dsh_ebb.views.labels import short
from tests.proof.effort import size
from tests.support.lab import calling
from tests.support.script import Script, Use
from tests.support.stories import bulky, turns
from tests.support.tiers import compress, key, offered
from tests.testbed import Reply, Request, emit, filler, generate


def numbers(pattern, text):
    return [int(number.replace(",", "")) for number in re.findall(pattern.replace("#", r"([\d,]+)"), text)]


def meter(chat):
    return chat.host.surface(chat.id).total_tokens


@pytest.mark.parametrize("provider_counts", [None, 90_000])
def test_previews_maps_and_the_report_give_the_meters_total_and_parts_that_add_up(
    start, tmp_path, monkeypatch, provider_counts
):
    chat = start(profile="sdk").chat(turns(8, size=17_000))
    compress(chat, l0={"title": "前两项", "summary": "两项都已完成。" * 60, "to": "T2"})
    if provider_counts:
        monkeypatch.setattr(Request, "tokens", provider_counts)
    chat.say()
    used = meter(chat)

    preview = chat.command("/shake deep preview")
    before, after = numbers("# →", preview), numbers("→ #", preview)
    assert (before[0], after[0]) == (used, used - numbers("would free #", preview)[0])
    assert sum(before[1:]) - sum(after[1:]) == before[0] - after[0]
    figures = chat.stored().preview(deep=True)
    assert sum(row.before for row in figures.kinds) == figures.tokens_before == used
    assert sum(row.after for row in figures.kinds) == figures.tokens_after
    status, context_map = chat.command("/context-status"), chat.tool("context_map")
    for total, parts in (status.split("\n\n")[0].split("\n", 1), context_map.split("\n\n")[:2]):
        assert numbers("Context: #", total) == [used] == [sum(numbers(": # tokens", parts))]
    write_report(chat.stored().path, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert f"In context now</span><b>{short(used)}<" in page
    assert sum(numbers("<b>#</b>", page.partition('class="bars"')[2].partition("bars tiers")[0])) == used


@pytest.mark.parametrize("seed", range(size(3, 60)))
def test_the_promised_drop_is_the_next_requests(start, seed):
    random, lab = Random(seed), start(profile="sdk")
    rows = generate(random.randrange(30_000, 200_000), seed, chinese=random.random())
    for line in ("/shake", "/shake deep"):
        chat = lab.chat(rows)
        before = chat.say().tokens
        promised = numbers("should free about #", chat.command(line))[0]
        assert before - chat.say().tokens == pytest.approx(promised, rel=0.03)

    chat = lab.chat(rows)
    chat.say(), chat.say()
    receipt = compress(chat, l0=key(random.choice(offered(chat)["l0"]), 200))
    before, after = (request.tokens for request in chat.requests[-2:])
    assert numbers("Context: about #", receipt)[0] == pytest.approx(after, abs=0.03 * (before - after))
    # The note that stands for the call is new, and is no part of what was freed.
    note = next(
        row for row in chat.replacements() if row["data"].get("source", {}).get("kind") == "dsh-ebb-note"
    )
    added = len(note["data"]["content"][0]["text"]) // 4
    assert sum(numbers("# tokens freed", receipt)) == pytest.approx(before - after + added, rel=0.03)


def test_what_dsh_brings_back_counts_for_nothing(start):
    lab = start(profile="sdk")
    (lab.host.cwd / "AGENTS.md").write_text(filler(30_000, "rule"), encoding="utf-8")
    chat = lab.chat()
    chat.say("Hello.")
    for number in range(3):
        chat.say("Work.", Reply(calls=[emit(3000, seed=number)]))
    assert offered(chat)["l0"] == ["T2"]
    assert numbers("# tokens up to here", chat.tool("context_map"))[0] < 1000

    receipt = compress(chat, l0=key("T2", 200))
    assert 600 < numbers("# tokens freed", receipt)[0] < 800
    assert numbers("Context: about #", receipt)[0] == pytest.approx(chat.requests[-1].tokens, rel=0.01)


def test_status_gives_todays_figure_or_why_the_shake_cannot_run(start):
    lab = start(profile="sdk")
    chat = lab.chat(bulky())
    chat.say()
    chat.command("/shake")
    lab.restart({"protectedTokens": "many"})
    status = chat.command("/shake status")
    assert ("protectedTokens" in status, "cannot run" in status, "should free" in status) == (
        True,
        True,
        False,
    )
    lab.restart()
    assert "should free about" in chat.command("/shake status")
    chat.command("/compact")
    assert "It will free nothing" in chat.command("/shake status")


def test_cancel_and_status_say_what_happened_in_a_fork_too(lab):
    chat = lab.chat(bulky())
    [freed] = numbers("should free about #", chat.command("/shake"))
    chat.say()
    assert f"completed; it freed {freed:,} tokens" in chat.command("/shake cancel")
    chat.command("/shake deep")
    status = chat.fork().command("/shake status")
    assert "left to the parent session" in status
    assert f"completed before this branch began; it freed {freed:,} tokens" in status


def test_nothing_to_shake_says_what_protects_it_and_the_way_forward(lab):
    chat = lab.chat(Script().turn("Read.", Use(filler(33_200))).turn("Two.").turn("Three.").turn("Four."))
    reply = chat.command("/shake")
    assert "read src/app.py (8,308 tokens, turn 1)" in reply
    [wait], [setting] = numbers("after about # more", reply), numbers("protectedTokens to #", reply)

    later = chat.fork()
    later.say(filler(wait * 4))
    assert "scheduled" in later.command("/shake")
    lab.restart({"protectedTokens": setting})
    assert "scheduled" in chat.command("/shake")


def test_the_map_says_beforehand_that_compress_also_takes_large_outputs(start):
    lab = start()
    chat = lab.chat(turns(5, size=17_000))
    assert "through T3, into placeholders" in chat.say("Look.", calling("context_map")).last_result
    lab.restart({"pruneFirst": False})
    assert "placeholders" not in chat.tool("context_map")
