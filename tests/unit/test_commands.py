"""Replies that depend on the clock, or on a host that we cannot run."""

from datetime import UTC, datetime, timedelta

import pytest
from freezegun import freeze_time

from dsh_ebb.domain.shake import selection
from dsh_ebb.domain.shake.plans import Cut
from dsh_ebb.engine.service import Engine
from tests.support.script import shake_record
from tests.support.stories import bulky


def ask(script, facts=None, **request):
    engine = Engine()
    engine.handle({"op": "open", "session": 1, "header": {"version": (facts or {}).get("logFormat", 4)}})
    engine.handle({"op": "events", "session": 1, "events": script.rows})
    return engine.handle({"id": 1, "session": 1, "seq": len(script.rows), "facts": facts or {}} | request)


def command(script, line, language="en", **options):
    return ask(script, op="command", name="shake", input=line, idle=True, language=language, **options)


def after(script, **elapsed):
    return freeze_time(datetime.fromtimestamp(script.rows[-1]["time"] / 1000, UTC) + timedelta(**elapsed))


@pytest.mark.parametrize(
    ("elapsed", "age"),
    [
        ({"seconds": 45.5}, "45 s"),
        ({"minutes": 5.5}, "5 minutes"),
        ({"days": 3.5}, "3 days"),
        ({"hours": -1}, "0 s"),
    ],
)
def test_status_says_how_long_a_shake_has_been_pending(elapsed, age):
    script = bulky()
    shake_record(script, "scheduled")
    with after(script, **elapsed):
        text = command(script, "status")["text"]
    assert text.startswith(f"Pending for {age}: plain shake.")


def test_status_says_when_the_last_shake_ended_in_either_language():
    script = bulky()
    for name in ("scheduled", "cancelled"):
        shake_record(script, name)
    with after(script, hours=7.5):
        assert "Last: plain shake, 7 hours ago, cancelled" in command(script, "status")["text"]
        assert "上一次：普通收起，7 小时前，已取消" in command(script, "status", "zh")["text"]


@pytest.mark.parametrize(
    ("facts", "cause"),
    [
        ({"logFormat": 5}, "uses log format 5, and dsh-ebb writes format 4"),
        ({"hasPluginRecords": False}, "lacks appendPluginRecord"),
        ({"hasPersistence": False}, "does not save sessions"),
    ],
)
def test_on_a_host_that_we_cannot_write_to_nothing_is_written_and_recall_works(facts, cause):
    script = bulky()
    script.checkpoint([3], ["A summary."])
    assert cause in command(script, "", facts=facts)["text"]
    shake_record(script, "scheduled")
    assert ask(script, facts, op="step") == {"id": 1}
    assert (
        '"turn":1'
        in ask(script, facts, op="tool", name="context_search", arguments={"query": "first"})["text"]
    )


def test_an_engine_that_missed_an_event_writes_nothing():
    script = bulky()
    reply = command(script, "", seq=len(script.rows) + 1)
    assert reply["error"]
    assert "writes" not in reply


def test_only_an_overflow_counts_as_one():
    assert ask(bulky(), op="failure", code="CONTENT_REFUSED", config={"auto": True}) == {"id": 1}


def test_a_shake_that_the_guard_refuses_fails_for_good(monkeypatch):
    script = bulky()
    shake_record(script, "scheduled")
    script.begin("Go.")
    monkeypatch.setattr(
        selection, "remaining_cuts", lambda _, surface: [Cut.excerpt([surface.head], "Gone.")]
    )
    writes = ask(script, op="step")["writes"]
    assert [write["data"] for write in writes] == [
        {"v": 1, "id": "op"},
        {"v": 1, "id": "op", "cause": "guard"},
    ]


def test_a_bug_is_told_apart_from_a_refusal_and_logged_without_its_message(monkeypatch, caplog):
    def fail(surface, *_):
        raise KeyError(surface.first.words)

    monkeypatch.setattr(selection, "plan", fail)
    assert "hit a bug and wrote nothing" in command(bulky(), "")["text"]
    assert "KeyError" in caplog.text
    assert "You are an agent" not in caplog.text
