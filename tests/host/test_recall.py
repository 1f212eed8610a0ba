"""`shake_read` and `context_search`."""

import json

import pytest

from dsh_ebb.domain.conversation.refs import REF
from tests.support.lab import calling
from tests.support.script import Script, Use
from tests.support.stories import OUTPUTS, bulky
from tests.testbed import filler


@pytest.fixture
def shaken(lab):
    chat = lab.chat(bulky())
    chat.refs = REF.findall(chat.shake().text)
    return chat


def test_pages_count_code_points_and_reassemble_exactly(shaken):
    ref, length = shaken.refs[1], len(OUTPUTS[1])
    assert shaken.read(ref, limit=127) == OUTPUTS[1]
    expected = {"text": "🧾", "offset": 3, "totalLength": length, "nextOffset": 4, "done": False}
    assert shaken.value("shake_read", ref=ref, offset=3, limit=1).items() >= expected.items()
    last = shaken.value("shake_read", ref=ref, offset=length)
    assert (last["text"], last["nextOffset"], last["done"]) == ("", None, True)
    assert "past the end" in shaken.tool_error("shake_read", ref=ref, offset=length + 1)


def test_bad_paging_and_bad_refs_are_refused_with_the_cause(shaken):
    ref = shaken.refs[0]
    for name, values in {"offset": (-1, 0.5, 2**53, "one"), "limit": (-1, 1.5, [])}.items():
        for value in values:
            assert name in shaken.tool_error("shake_read", ref=ref, **{name: value})
    for bad in (
        ref + "0",
        ref[:-1],
        ref + ":0",
        "shake:3:" + ref[8:],
        "shake:1:op:01:0",
        "/etc/x",
    ):
        assert "not a ref" in shaken.tool_error("shake_read", ref=bad)
    assert "No text removed" in shaken.tool_error("shake_read", ref="shake:2:" + "0" * 12)
    assert "ref" in shaken.tool_error("shake_read")


def test_a_pending_shakes_refs_do_not_read(lab):
    chat = lab.chat(bulky())
    chat.command("/shake")
    checksum = chat.events("plugin:")[0]["data"]["regions"][0]["checksum"]
    assert "No text removed" in chat.tool_error("shake_read", ref=f"shake:2:{checksum[:12]}")
    chat.say()
    assert chat.read(f"shake:2:{checksum[:12]}") == OUTPUTS[0]


def test_an_altered_original_is_never_served(lab, shaken):
    rows = json.loads(json.dumps(shaken.events()).replace("[a:2]", "[A:2]"))
    altered = lab.chat([row for row in rows if row["seq"] < shaken.events("plugin:")[-1]["seq"]])
    altered.damaged = True
    assert "No text removed" in altered.tool_error("shake_read", ref=shaken.refs[0])
    problems = [finding.problem for finding in altered.stored().verify().findings]
    assert any("checksum" in problem for problem in problems)
    assert f"no original text matches {shaken.refs[0]}" in problems


def test_a_lone_surrogate_reads_back_without_reaching_the_provider_raw(lab):
    output = "cut \ud83d here " + filler(5000)
    chat = lab.chat(Script().turn("Read.", Use(output)).padding())
    [ref] = REF.findall(chat.shake().text)
    assert chat.read(ref) == output
    assert "cut \ufffd here" in chat.say("Read it.", calling("shake_read", ref=ref)).last_result


def test_one_read_reaches_the_original_however_often_it_is_read_and_shaken(shaken):
    ref = shaken.refs[0]
    shaken.say("Read it.", calling("shake_read", ref=ref, limit=4096))
    shaken.say(filler(17_000))
    assert "Nothing to shake" in shaken.command("/shake preview") or ref in shaken.shake().text
    assert f"- shake_read {ref} (" in shaken.shake("/shake deep").text
    assert shaken.read(ref) == OUTPUTS[0]
    assert [hit["ref"] for hit in shaken.search("[a:1]")] == [ref]


def test_search_is_literal_ignores_case_and_points_at_the_match(lab):
    arguments = {"file_path": "a.py", "content": 'print("Привет")\nC:\\temp 端口'}
    steps = Use("ok", "write", arguments), Use(filler(5000) + "😀 Ünïcode (a+b)* 数据库")
    chat = lab.chat(Script().turn("Write.", *steps).padding())
    assert chat.search("数据") == []
    chat.shake("/shake deep")

    for query, found in {"数据": "数据库", "üNÏCODE": "Ünïcode", "(A+B)*": "(a+b)*"}.items():
        [hit] = chat.search(query)
        assert (hit["turn"], hit["kind"]) == (1, "result of read")
        assert found in hit["snippet"]
        assert chat.read(hit["ref"])[hit["offset"] :].startswith(found)
    for query in ('print("Привет")\nC:\\temp', "端口"):
        [hit] = chat.search(query)
        assert json.loads(chat.read(hit["ref"])) == arguments
    assert [hit for hit in chat.search("a.b") if hit["match"] != "words"] == []
    assert "blank" in chat.tool_error("context_search", query=" ")


def test_hits_are_bounded_and_can_be_paged(lab):
    chat = lab.chat(Script().turn("Read.", *(Use(filler(4000, n)) for n in range(12))).padding())
    chat.shake()
    first = chat.value("context_search", query="tide")
    rest = chat.value("context_search", query="tide", skip=10)
    assert (len(first["hits"]), first["more"], len(rest["hits"]), rest["more"]) == (10, True, 2, False)
    assert first["hits"][0]["snippet"].startswith("[11:1]")
