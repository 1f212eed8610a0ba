"""Pins on the real host."""

import pytest

from dsh_ebb.domain.conversation.refs import REF
from tests.support.lab import audited
from tests.support.stories import OUTPUTS, bulky, turns
from tests.support.tiers import compress, key
from tests.testbed import OVERFLOW, filler

each_shake = pytest.mark.parametrize("shake", ["/shake", "/shake deep"])


def shown(request):
    return [output in request.text for output in OUTPUTS]


@each_shake
def test_a_pin_holds_against_a_shake_that_was_already_scheduled_until_it_is_released(lab, shake):
    chat = lab.chat(bulky())
    chat.command(shake)
    assert "would keep" in chat.command("/shake pin T2 preview")
    assert "Pinned T2" in chat.command("/shake pin t2")
    assert "already pinned" in chat.refusal("/shake pin 2")
    assert shown(chat.say()) == [False, True, True]
    assert "what you pinned" in chat.command(f"{shake} preview")
    assert "Pinned:\n- T2: " in chat.command("/shake status")

    child = chat.fork()
    assert shown(child.shake("/shake deep")) == [False, True, True]
    chat.command("/shake unpin T2")
    assert not any(shown(chat.shake(shake)))
    stored = chat.stored()
    assert [(done.kind, done.reason) for done in stored.operations[1:3]] == [("pin", "T2"), ("unpin", "T2")]
    assert audited(stored) == stored.operations
    assert ">Unpin<" in chat.report()


@each_shake
def test_a_pinned_ref_stays_once_it_is_restored(lab, shake):
    chat = lab.chat(bulky())
    ref = REF.findall(chat.shake(shake).text)[shake == "/shake deep"]
    assert "already removed" in chat.command(f"/shake pin {ref}")
    assert all(shown(chat.shake("/shake undo")))
    assert shown(chat.shake("/shake deep")) == [True, False, False]


def test_an_automatic_shake_leaves_a_pin(start):
    chat = start({"auto": True}, window=64_000).chat(turns(8, size=17_000))
    chat.command("/shake pin T2")
    request = chat.say("Again.", OVERFLOW)
    assert [filler(17_000, number) in request.text for number in (1, 2, 3)] == [False, True, False]


def test_summaries_carry_a_pinned_prompt_and_name_the_rest(lab):
    chat = lab.chat(turns(9, size=6000))
    ref = REF.findall(chat.shake().text)[1]
    chat.shake("/shake undo")
    chat.command("/shake pin T1")
    chat.command(f"/shake pin {ref}")

    def check(block):
        text = block.content[0].text
        assert "Task 1.\n" in text
        assert "Task 2." not in text
        assert f"read src/app.py → {ref}" in text
        assert filler(6000, 1) in chat.read(REF.findall(text.partition("pinned T1 → ")[2])[0])

    def oldest_block():
        return next(message for message in chat.stored().show().messages if message.kind == "summary")

    compress(chat, l0=key("T2", 1500))
    check(oldest_block())
    assert filler(6000, 3) in chat.requests[-1].text, "pruneFirst took restored text"
    compress(chat, l0=key("T3"))
    compress(chat, l0=key("T4"), l1=key("1", 300))
    assert oldest_block().source == "L2 summary"
    check(oldest_block())
    assert "T1: in a summary" in chat.command("/shake status")


def test_a_pin_that_cannot_be_saved_does_not_hold(lab):
    chat = lab.chat(bulky())
    chat.fault("failFlush", times=1)
    chat.refusal("/shake pin T2")
    assert not any(shown(chat.shake()))
