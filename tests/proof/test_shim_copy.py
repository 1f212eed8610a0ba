"""The proofs run on a Python copy of the shim. Here it has to do exactly what the real one did."""

import pytest

from tests.proof.agent import REF
from tests.proof.hostlog import HostLog
from tests.proof.moves import CONFIG, grown
from tests.proof.reenactment import ONLY_OURS, WITNESS, Tap, Understudy, reenact
from tests.support.lab import Lab, calling
from tests.support.script import text
from tests.testbed import OVERFLOW, Reply, emit, filler
from tests.testbed.summariser import compress_call


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stage")
    tap = Tap(folder)
    config = CONFIG | {"language": "en", "auto": True, "notice": {"growthTokens": 4000}}
    patches = [WITNESS, {"id": "compaction-basic", "disabled": True}]
    lab = Lab(folder / "home", config, python=tap.python, patches=patches, window=64_000)
    lab.host.verb("watch")
    yield lab, tap
    lab.close()


@pytest.fixture
def play(stage, request):
    """Plays a scene on the real shim and then on the copy, and gives the rows and the copy."""
    lab, tap = stage

    def play(scene, rows=None, *, throws=(0, 0), answered_in_time=True):
        name, (good, bad) = request.node.name[-60:], throws
        lab.host.verb("failAppend", session=name, nth=good + 1, times=bad, types=ONLY_OURS)
        if not answered_in_time:
            # A refused splice leaves the inbox as a late answer would, and needs no race.
            lab.host.verb("failAppend", session=name, types=["agent/inbox/"])
        tap.begin_scene()
        chat = lab.chat(rows, name)
        tap.until("opened")
        scene(chat)
        rows, moments = chat.events(), [m for m in lab.host.verb("moments") if m["session"] == name]
        lab.host.close(name)
        copy = Understudy(tap.until("close"), [False] * good + [True] * bad)
        reenact(copy, rows, moments, answered_in_time=answered_in_time)
        assert not copy.throws
        return rows, copy

    return play


def types(rows):
    return [row["type"].removeprefix("plugin:dsh-ebb/") for row in rows]


def work(chat, size=2000):
    chat.say("Work.", Reply(reasoning=filler(600), calls=[emit(size)]), Reply("Done."))


def shake(chat):
    work(chat)
    chat.shake()
    chat.say()


def compress(chat):
    for _ in range(3):
        work(chat)

    def summarise(request):
        return Reply(calls=[compress_call(request.last_result, {"l0": "Work was done."})])

    chat.say("Tidy up.", calling("context_map"), summarise)
    chat.say()


def test_shakes_rewrite_the_same_rows(play):
    def scene(chat):
        chat.shake()
        work(chat)
        chat.shake("/shake deep")

    rows, _ = play(scene, grown(0))
    assert types(rows).count("shake-completed") == 2
    assert {"tool/result", "user/message"} <= {
        row["type"] for row in rows if row.get("surfaceOp", "append") != "append"
    }


def test_recall_is_rendered_alike(play):
    def scene(chat):
        ref = REF.findall(chat.shake("/shake deep").text)[0]
        calls = calling("shake_read", ref=ref), calling("context_search", query="tide")
        page, hits = chat.say("Look back.", *calls).results[-2:]
        assert page.startswith("[T1 ")
        assert hits.startswith("--- T")

    play(scene, grown(0))


@pytest.mark.parametrize("throws", [(1, 1), (1, 2), (2, 1), (2, 2), (3, 1)], ids=str)
def test_a_shake_whose_append_throws_is_closed_alike(play, throws):
    rows, _ = play(shake, throws=throws)
    assert {"shake-failed", "shake-completed"} & set(types(rows))


@pytest.mark.parametrize("throws", [(0, 0), (0, 1), (1, 1), (1, 3), (2, 2)], ids=str)
def test_a_compression_is_closed_alike_however_often_an_append_throws(play, throws):
    rows, copy = play(compress, throws=throws)
    assert copy.batches
    assert types(rows).count("compaction/start") == types(rows).count("compaction/end")


@pytest.mark.parametrize("unit", ["tide", "🌊🌊", "[Removed "], ids=["ascii", "emoji", "loud"])
def test_quiet_spells_end_at_the_same_steps_and_bring_the_same_reminders(play, unit):
    def scene(chat):
        for _ in range(4):
            chat.say("Work.", *[Reply(calls=[emit(0, text=unit * (1200 // len(unit)))])] * 4)

    rows, copy = play(scene)
    assert copy.spared
    assert any(row["data"].get("source", {}).get("kind") == "cordis-host-runner" for row in rows)


@pytest.mark.parametrize("answered_in_time", [True, False])
def test_a_stranded_prompt_comes_back_alike(play, answered_in_time):
    log = HostLog(grown(0))
    log.follow_up({"id": "stranded", "role": "user", "content": [text("Lost?")], "source": {"kind": "user"}})
    log.add("turn/start", {"turn": log.turn_number + 1})
    log.claim()

    def scene(chat):
        assert chat.queued() == ["Lost?"] * answered_in_time
        assert chat.shake().text.count("Lost?") == 1

    play(scene, log.rows, answered_in_time=answered_in_time)


def test_an_overflow_is_retried_and_abandoned_alike(play):
    def scene(chat):
        for _ in range(3):
            work(chat, 30_000)
        chat.say("Retried.", OVERFLOW)
        assert chat.try_to_say("Abandoned.", OVERFLOW).finish_reason == "error"

    rows, _ = play(scene)
    assert {"shake-completed", "overflow"} <= set(types(rows))
