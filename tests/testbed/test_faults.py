from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.testbed import HostError


def test_flushes_fail_as_often_as_asked(bare, name):
    bare.prompt(name, "go")
    bare.verb("failFlush", session=name, skip=1, times=1, mode="false")
    assert [bare.flush(name) for _ in range(3)] == [True, False, True]
    bare.verb("failFlush", session=name)
    for _ in range(2):
        with pytest.raises(HostError, match="injected flush failure"):
            bare.flush(name)
    bare.verb("clearFaults", session=name)
    bare.reopen(name)


def test_a_held_flush_waits_for_its_release(bare, name):
    bare.prompt(name, "go")
    bare.verb("holdFlush", session=name)
    with ThreadPoolExecutor() as pool:
        flush = pool.submit(bare.flush, name)
        bare.verb("awaitHeldFlush", session=name)
        assert not flush.done()
        bare.verb("releaseFlush", session=name)
        assert flush.result()
    bare.reopen(name)


def test_only_the_nth_append_of_the_given_types_throws(bare, name):
    bare.verb("failAppend", session=name, nth=2, types=["step/st"])
    turns = [bare.prompt(name, "go") for _ in range(3)]
    assert [turn.finish_reason for turn in turns] == ["completed", "error", "completed"]
    assert "injected append failure at step/start" in turns[1].error["message"]
    bare.reopen(name)


def test_a_stand_in_answers_like_emit(bare, name):
    bare.verb("standIn", names=["skill", "made_up"])
    assert bare.tool(name, "made_up", {"text": "hello"}).text == "hello"
