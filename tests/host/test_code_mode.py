"""In the host's PTC mode the model has one tool, `run_code`, and calls all the others from a program."""

import json

import pytest

from dsh_ebb.domain.conversation.refs import REF
from tests.support.lab import calling
from tests.support.stories import OUTPUTS, bulky, turns
from tests.support.tiers import key, layout
from tests.testbed import filler

SKILL = filler(4000, "skill")


def program(tool, **arguments):
    code = f"return await tools.{tool}({json.dumps(arguments)})"
    return calling("run_code", code=code, description=f"Call {tool}")


def todo(task):
    return program("todo_write", todos=[{"content": task + filler(2000), "status": "pending"}])


@pytest.fixture
def lab(start):
    lab = start({"protectedTokens": 0}, profile="sdk", patches=[{"id": "tools", "config": {"mode": "ptc"}}])
    folder = lab.host.cwd / ".dsh" / "skills" / "release"
    folder.mkdir(parents=True)
    text = f"---\nname: release\ndescription: How to release.\n---\n{SKILL}"
    (folder / "SKILL.md").write_text(text, encoding="utf-8")
    return lab


def test_a_program_reads_back_what_a_shake_removed(lab):
    chat = lab.chat(bulky())
    shaken = chat.shake()
    assert shaken.tool_names == ["run_code"]
    ref = REF.findall(shaken.text)[0]
    request = chat.say("Read it.", program("shake_read", ref=ref, limit=30))
    assert json.loads(request.last_result)["text"] == OUTPUTS[0][:30]


@pytest.mark.parametrize("line", ["/shake", "/shake deep"])
def test_a_shake_keeps_the_programs_that_loaded_a_skill_and_wrote_the_latest_todo_list(lab, line):
    chat = lab.chat()
    before = chat.say("Work.", program("skill", name="release"), todo("OLD"), todo("NEW"))
    skill, _, new = before.results
    assert SKILL[:30] in skill

    after = chat.shake(line)
    assert skill in after.results
    assert new in after.results
    assert ("OLD" in str(after.messages)) == (line == "/shake")


def test_a_block_names_the_skill_and_the_todo_list_that_programs_held(lab):
    chat = lab.chat()
    chat.say("Work.", program("skill", name="release"), todo("NEW"))
    for _ in range(4):
        chat.say()
    request = chat.say("Tidy up.", program("context_map"), program("compress", l0=key("T1")))
    assert "held skill release → REF, to-do list → REF" in REF.sub("REF", request.text)


def test_a_program_compresses_after_a_map_and_hears_that_its_call_is_not_folded(lab):
    chat = lab.chat(turns(6))
    call = program("compress", l0=key("T1"))
    refusal, receipt = chat.say("Tidy up.", call, call).results[-2:]
    assert "You have not seen a map" in refusal
    assert layout(chat) == [(1, "T1")]
    assert "not folded" in receipt
