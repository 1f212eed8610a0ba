import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_ebb.domain.conversation.tokens import size_of
from dsh_ebb.infra.replay import Replay
from tests.support.script import IMAGE, Script, Use, text
from tests.testbed import generate


def hundredths(char):
    if not char.isascii():
        return 65
    return 20 if char.isalpha() else 71 if char.isdigit() else 15 if char in " \t\n\r\v\f" else 54


@given(st.text(), st.integers(1, 2000))
def test_size_is_the_weighted_sum_however_long_the_text(sample, repeats):
    assert size_of(sample * repeats) == math.ceil(sum(map(hundredths, sample)) * repeats / 100)


def odd_blocks():
    unknown = {"type": "audio", "note": "é 🧾 \ud83d \u2028", "rate": 1.5}
    return (
        Script()
        .turn("", Use([]), Use([text("🧾\ud83d"), IMAGE | {"offloaded": True}, unknown]), answer="")
        .rows
    )


@pytest.mark.parametrize(
    "rows", [odd_blocks(), generate(30_000, seed=5, chinese=0.5)], ids=["odd", "generated"]
)
def test_tokens_are_the_hosts_own_estimate(lab, rows):
    measured = lab.host.surface(lab.chat(rows).id)
    surface = Replay(rows).state.surface
    assert [(node.seq, node.tokens) for node in surface] == list(
        zip(measured.seqs, measured.tokens, strict=True)
    )


def test_pressure_follows_the_hosts_meter(lab):
    chat = lab.chat(generate(30_000, seed=6))
    for act in (lambda: None, chat.say, chat.shake):
        act()
        assert chat.stored().map().usage.used == lab.host.surface(chat.id).total_tokens
