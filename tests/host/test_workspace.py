"""Recall across the sessions of a workspace, and what it must never reach."""

import shutil
import sys
import time

import pytest

from dsh_ebb import search_sessions
from dsh_ebb.domain.conversation.refs import REF
from tests.support.lab import calling, interpreter
from tests.support.script import Script, Use
from tests.support.stories import OUTPUTS, bulky
from tests.testbed import Reply
from tests.testbed.logs import log_path, write_log

WIDE = {"recall": "workspace"}


def lesson(secret):
    return Script().turn("What is the port?", Use(f"The staging port is {secret}."))


def search(chat, query, **options):
    """The answer once the index has caught up."""
    for _ in range(30):
        found = chat.value("context_search", query=query, scope="workspace", **options)
        if not found.get("incomplete"):
            return found
        time.sleep(0.2)
    raise AssertionError("the index never caught up")


def test_the_model_finds_and_reads_what_another_session_still_has_in_context(start):
    lab = start(WIDE)
    yesterday, today = lab.chat(lesson(8081)), lab.chat(bulky())
    today.shake()
    [hit] = search(today, "staging port")["hits"]
    assert (hit["session"], hit["source"]) == (yesterday.id, "read src/app.py")
    assert f"from session {yesterday.id}" in today.tool("shake_read", ref=hit["ref"])
    assert today.read(hit["ref"]) == "The staging port is 8081."
    [inside] = search(today, "8081", ref=hit["ref"])["hits"]
    assert (inside["ref"], inside["session"]) == (hit["ref"], yesterday.id)
    assert today.search("staging port") == []
    assert "session" not in search(today, "价格")["hits"][0]

    yesterday.say("Now it is 9092.")
    yesterday.stored()
    assert search(today, "9092")["hits"][0]["turn"] == 2


def test_a_search_says_so_while_the_index_is_behind_and_no_step_waits_for_it(start, tmp_path):
    gate = tmp_path / "gate"
    errand_waits = f'while [ "$(nice)" != 0 ] && [ ! -e "{gate}" ]; do sleep 0.1; done'
    lab = start(
        WIDE,
        python=interpreter(tmp_path / "python", f'sleep 0.2; {errand_waits}; exec "{sys.executable}" "$@"'),
    )
    lab.chat(lesson(8081))
    chat = lab.chat(bulky())
    assert "still being indexed" in chat.tool("context_search", query="staging", scope="workspace")
    assert OUTPUTS[0] not in chat.shake().text
    gate.touch()
    assert len(search(chat, "staging")["hits"]) == 1


def test_another_workspace_is_indistinguishable_from_none(start):
    lab = start(WIDE)
    chat, own = lab.chat(bulky()), lab.host.cwd
    lab.chat(lesson(1111))
    queries = [{"query": "8081"}, {"query": "staging 8081 port"}, {"query": r"\d{4}\.", "regex": True}]
    before = [search(chat, **query) for query in queries]

    # A subfolder, a folder that DSH files under the same name, and a log moved in from elsewhere.
    others = {"below": own / "sub", "look-alike": f"{own.parent}-{own.name}", "moved": "/elsewhere"}
    logs = {name: write_log(lab.home, name, lesson(8081).rows, cwd=cwd) for name, cwd in others.items()}
    moved = log_path(lab.home, "moved", own, compressed=False)
    shutil.move(logs["moved"].parent, moved.parent)
    refs = [hit.ref for hit in search_sessions("8081", home=lab.home).hits]
    assert len(refs) == 3
    child = lab.chat(Script().turn("Go."), header={"parentSession": "below", "origin": "subagent"})
    refusal = chat.tool_error("shake_read", ref="shake:2:000000000000")
    for asker in (chat, child):
        for ref in refs:
            assert asker.tool_error("shake_read", ref=ref) == refusal.replace("shake:2:000000000000", ref)
            assert ref in asker.tool_error("context_search", query="port", ref=ref, scope="workspace")
    assert [search(chat, **query)["hits"] for query in queries] == [found["hits"] for found in before]
    assert search(chat, "8081")["absent"] == before[0]["absent"]
    shutil.rmtree(moved.parent)


def test_by_default_nothing_reaches_another_session_even_if_it_is_indexed(lab):
    lab.chat(lesson(8081))
    [hit] = search_sessions("8081", home=lab.home).hits
    chat = lab.chat(bulky())
    assert "`recall` is `session`" in chat.tool_error("context_search", query="8081", scope="workspace")
    assert chat.search("8081") == []
    assert "No text removed from this session" in chat.tool_error("shake_read", ref=hit.ref)


@pytest.mark.parametrize("recall", ["session", "workspace"])
def test_a_subagent_reads_a_ref_from_its_parent_only_if_that_is_allowed(start, recall):
    lab = start({"recall": recall}, profile="sdk")
    parent = lab.chat(bulky())
    ref = REF.findall(parent.shake("/shake deep").text)[1]
    answers = []

    def subagent(request):
        answers.append(request.text)
        return calling("shake_read", ref=ref) if len(answers) == 1 else Reply("Read.")

    lab.model.policy = lambda request: Reply("ok") if request.session == parent.id else subagent(request)
    parent.say("Delegate.", calling("subagent", description="Read", prompt=f"Read {ref}."))
    assert (OUTPUTS[0] in answers[-1]) == (recall == "workspace")
    assert ("sets dsh-ebb's `recall` to `workspace`" in answers[-1]) == (recall == "session")
