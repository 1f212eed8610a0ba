"""`/shake T12` and `/shake REF` take what the user chose, and nothing else."""

from tests.support.script import Script, Use
from tests.support.stories import THOUGHT, result_refs, turns
from tests.testbed import filler

FIRST, SECOND, THIRD = (filler(3000, number) for number in (1, 2, 3))


def test_the_newest_result_leaves_alone_by_its_ref_and_comes_back(lab):
    chat = lab.chat(turns(3))
    ref = result_refs(chat)[2]
    preview = chat.command(f"/shake {ref} preview")
    assert chat.records() == []
    chat.command(f"/shake {ref}")
    lab.restart()
    request = chat.say()
    assert [words in request.text for words in (FIRST, SECOND, THIRD, ref)] == [True, True, False, True]
    assert chat.read(ref) == THIRD
    [shake] = chat.stored().operations
    assert preview.startswith(f"/shake {ref} would free {shake.tokens_freed:,} tokens")
    assert f"Nothing to shake in {ref}" in chat.command(f"/shake {ref}")
    assert THIRD in chat.shake("/shake undo").text


def test_a_turn_loses_its_work_and_keeps_its_prompt_its_answer_and_its_pin(lab):
    script = Script().turn("One.", Use(FIRST))
    script.turn("Two.", {"uses": [Use(SECOND)], "think": THOUGHT}, Use(THIRD), answer="Two is done.")
    chat = lab.chat(script)
    chat.command(f"/shake pin {result_refs(chat)[2]}")
    request = chat.shake("/shake t2")
    assert all(words in request.text for words in (FIRST, THIRD, "Two.", "Two is done."))
    assert not any(words in request.text for words in (SECOND, THOUGHT))
    assert chat.read(result_refs(chat)[1]) == SECOND


def test_a_result_that_was_pinned_in_the_context_outlasts_a_restart_and_every_shake(lab):
    chat = lab.chat(turns(2).padding())
    ref = result_refs(chat)[0]
    chat.command(f"/shake pin {ref}")
    lab.restart()
    assert "Nothing to shake" in chat.command(f"/shake {ref}")
    request = chat.shake("/shake deep")
    assert (FIRST in request.text, SECOND in request.text) == (True, False)
    chat.command(f"/shake unpin {ref}")
    assert FIRST not in chat.shake(f"/shake {ref}").text
