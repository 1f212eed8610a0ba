"""How much one `shake_read` gives the model on the real host."""

import pytest

from dsh_ebb.demo.wire import estimate
from dsh_ebb.domain.conversation.refs import REF
from tests.support.lab import calling
from tests.support.script import Script, Use
from tests.testbed import filler


def shaken(lab, output):
    chat = lab.chat(Script().turn("Read it.", Use(output)).padding())
    [ref] = REF.findall(chat.shake().text)
    return chat, ref


def read(chat, ref, **arguments):
    """The header and the text, as the next request holds them."""
    return chat.say("Again.", calling("shake_read", ref=ref, **arguments)).last_result.split("\n", 1)


def test_a_long_output_comes_back_in_one_request_with_nothing_escaped(lab):
    output = f'{filler(14_000)}\r\nsay("a\\b")\t价 🧾\r\nthe end'
    chat, ref = shaken(lab, output)
    assert read(chat, ref) == [f"[T1 read src/app.py; all {len(output)} chars]", output]
    assert read(chat, ref, lines=-2)[1] == 'say("a\\b")\t价 🧾\r\nthe end'


@pytest.mark.parametrize("character", ["x", "价"])
def test_a_page_takes_at_most_a_tenth_of_the_budget(start, character):
    chat, ref = shaken(start(window=30_000), character * 20_000)
    header, text = read(chat, ref, limit=40_000)
    tenth = chat.stored().map().usage.budget // 10
    assert tenth / 2 < len(f"{header}\n{text}".encode()) / 4 <= tenth
    assert header.endswith(f"continue with offset={len(text)}]")


@pytest.mark.parametrize("most", [12_500, 2000, 30_000])
def test_the_largest_page_of_emoji_is_not_spilled(start, most):
    patches = [{"id": "spill-policy", "config": {"maxInlineTokens": most}}] * (most != 12_500)
    chat, ref = shaken(start(profile="sdk", patches=patches), "🧾" * 45_000)
    _, text = read(chat, ref, limit=10**6)
    assert set(text) == {"🧾"}
    assert len(text) == 40_000 or most - 200 < estimate(text) < most
