"""`context_search` on the real host, as the model and its programs meet it."""

import json

from dsh_ebb.domain.conversation.refs import REF
from tests.support.lab import calling
from tests.support.script import Script, Use
from tests.testbed import filler

ERROR = 'src/a.ts(3,1): error TS2307: Cannot find module "./config.js" 价格'
SOURCE = f"def total():\n    return price * 7\n{filler(4000)}\n"
CODE_MODE = [{"id": "tools", "config": {"mode": "ptc"}}]


def failed_build():
    output = f"{filler(4000, 'a')}\n{ERROR}\n{filler(4000, 'b')} \ud83d\n[exit code: 2]"
    return Script().turn("Build it.", Use(output, "bash", {"command": "npm run build"})).padding()


def program(code):
    return calling("run_code", code=code, description="Run a program")


def test_the_model_gets_the_line_from_keywords_in_one_call_as_plain_text(lab):
    chat = lab.chat(failed_build())
    [ref] = REF.findall(chat.shake().text)
    shown = chat.say("Which error?", calling("context_search", query="TS2307 config.js")).last_result
    assert f"--- T1 bash npm run build → {ref}" in shown
    assert ERROR in shown.split("\n")
    tail = chat.say("And the end?", calling("context_search", query="exit code: 2", source="failed"))
    assert "\ufffd\n[exit code: 2]" in tail.last_result


def test_a_program_gets_the_documented_json(start):
    chat = start(profile="sdk", patches=CODE_MODE).chat(failed_build())
    chat.shake()
    code = """
        const found = JSON.parse(await tools.context_search({ query: 'TS2307' }))
        const { ref, offset } = found.hits[0]
        return JSON.stringify([found, JSON.parse(await tools.shake_read({ ref, offset, limit: 6 }))])
    """
    found, page = json.loads(chat.say("Find it.", program(code)).last_result)
    assert found["more"] is False
    assert found["hits"][0].keys() >= {"ref", "offset", "turn", "kind", "matches", "snippet"}
    assert (page["text"], page["done"], page["nextOffset"]) == ("TS2307", False, page["offset"] + 6)


def test_a_stale_mark_survives_a_fork_and_a_restart(start):
    lab = start({"protectedTokens": 0}, profile="sdk")
    (lab.host.cwd / "shop.py").write_text(SOURCE, encoding="utf-8")
    chat = lab.chat()
    chat.say("Read it.", calling("read", file_path="shop.py"))
    chat.shake()
    before_the_edit = chat.fork()
    chat.say("Miss.", calling("edit", file_path="shop.py", old_string="absent", new_string="8"))
    [hit] = chat.search("def total():\n    return price")
    assert (hit["match"], hit["stale"]) == ("literal", None)

    chat.say(
        "Edit.", calling("edit", file_path=str(lab.host.cwd / "shop.py"), old_string="* 7", new_string="* 8")
    )
    after_the_edit = chat.fork()
    lab.restart()
    for session in (chat, after_the_edit):
        assert "stale: shop.py was changed in T4" in session.tool("context_search", query="price * 7")
        assert "stale: shop.py was changed in T4" in session.tool("shake_read", ref=hit["ref"])
    assert before_the_edit.value("shake_read", ref=hit["ref"])["stale"] is None


def test_what_a_program_read_goes_stale_when_a_later_program_writes_it(start):
    lab = start({"protectedTokens": 0}, profile="sdk", patches=CODE_MODE)
    (lab.host.cwd / "shop.py").write_text(SOURCE, encoding="utf-8")
    chat = lab.chat()
    edit = "await tools.edit({ file_path: 'shop.py', old_string: '%s', new_string: '* 8' })"
    chat.say("Read it.", program("return await tools.read({ file_path: 'shop.py' })"))
    chat.say("Miss.", program(edit % "absent"))
    chat.shake()

    def stale():
        code = "return await tools.context_search({ query: 'def total', source: 'result' })"
        return json.loads(chat.say("Find it.", program(code)).last_result)["hits"][0]["stale"]

    assert stale() is None
    chat.say("Edit, then fail.", program(f"{edit % '* 7'}; throw new Error('later')"))
    assert stale() == {"path": "shop.py", "turn": 5}
