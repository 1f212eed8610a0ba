"""Tool arguments as models send them."""

import json

import pytest

from dsh_ebb.domain.conversation.refs import REF
from tests.support.lab import calling
from tests.support.script import Script, Use
from tests.support.stories import OUTPUTS, bulky, turns
from tests.support.tiers import compress, key, layout
from tests.testbed import filler

BLANK = {"title": "", "summary": " ", "to": ""}


@pytest.fixture
def shaken(lab):
    chat = lab.chat(bulky())
    chat.ref = REF.findall(chat.shake().text)[0]
    return chat


def test_numbers_may_be_strings_unused_or_too_large(shaken):
    def page(**options):
        return shaken.value("shake_read", ref=shaken.ref, **options)["text"]

    assert page(offset="2048", limit="5") == page(offset=2048.0, limit=5) == OUTPUTS[0][2048:2053]
    assert page(offset=None, limit=None) == page(limit=0) == page(limit="") == page()
    assert page(limit=10**6) == page(limit=10**30) == OUTPUTS[0][: len(page(limit=10**6))]
    assert shaken.search("tide", limit="2", skip=None) == shaken.search("tide", limit=10**6)[:2]
    assert shaken.search(100, limit=0) == shaken.search("100") != []


def test_a_ref_may_come_with_quotes_padding_a_label_or_capitals(shaken):
    ref = shaken.ref
    for typed in (f'"{ref}"', f" {ref}\n", ref.upper(), f"`{ref}`.", f'shake_read ref="{ref}"]', ref[8:]):
        assert shaken.read(typed) == shaken.stored().read(typed) == OUTPUTS[0]


def test_the_answer_names_an_unknown_argument(shaken):
    answer = shaken.value("context_search", query="tide", since=5)
    assert answer["hits"]
    assert "no argument since" in answer["note"]
    assert "no argument page" in shaken.tool("shake_read", ref=shaken.ref, page=2)
    assert "no argument verbose" in shaken.tool("context_map", verbose=True)


def test_compress_takes_every_obvious_spelling(lab):
    for keys in (
        {"l0": json.dumps(key("T3"))},
        {"L0": key(3)},
        {"l0": key("3"), "l1": {}, "l2": BLANK, "l3": None},
        {"l0": key(" t3"), "l1": "", "l2": BLANK | {"to": "1"}},
    ):
        chat = lab.chat(turns(7))
        compress(chat, **keys)
        assert layout(chat) == [(1, "T1–T3")], keys
    compress(chat, l0=key("T4"))
    compress(chat, l0=key("T5"), l1=key(1, 300))
    assert layout(chat) == [(2, "T1–T3"), (1, "T4"), (1, "T5")]


def test_repeating_a_refused_call_gets_short_refusals_and_then_an_order_to_stop(lab):
    chat = lab.chat(turns(6))
    refusals = chat.say("Tidy up.", *[calling("compress", l0=key("T99", 20))] * 20).results[-20:]
    assert ["What compress accepts now" in refusal for refusal in refusals] == [True] + [False] * 19
    assert ['"T1" to "T4"' in refusal for refusal in refusals[:3]] == [True] * 3
    assert all("Stop calling compress" in refusal for refusal in refusals[3:])
    assert sum(map(len, refusals[1:])) < 2000
    assert "What compress accepts now" in chat.say("Again.", calling("compress")).last_result


def test_a_refused_compress_is_a_failed_call_in_its_excerpt_too(start):
    chat = start({"protectedTokens": 0}).chat(turns(3))
    request = chat.say("Tidy up.", calling("compress", l0=key("T99")))
    assert request.messages[-1]["content"][0]["is_error"]
    assert f"- compress (failed; {len(request.last_result)} chars) →" in chat.shake("/shake deep").text


def test_a_search_finds_other_cases_and_its_own_snippets(lab):
    text = f"{filler(3000)}İstanbul\u200b  limanı\n\n\tStraße 300 \u212a\n{filler(3000, 2)}"
    chat = lab.chat(Script().turn("Read.", Use(text)).padding())
    chat.shake()
    [hit] = chat.search("istanbul")
    for query in (
        "İSTANBUL LIMANI",
        "300 k",
        hit["snippet"],
        chat.search("[0:30] the tide goes out")[0]["snippet"],
    ):
        assert [found["ref"] for found in chat.search(query)] == [hit["ref"]], query
