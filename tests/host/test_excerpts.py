"""What an excerpt or a block shows, and that each of its refs leads straight to one thing."""

import re

from dsh_ebb.domain.conversation.refs import REF
from tests.support.script import Script, Use
from tests.support.tiers import compress, key
from tests.testbed import filler

FIRST, SECOND, THOUGHT = filler(6000, "first"), filler(7000, "second"), filler(2000, "thought")


def reading(path, output=FIRST):
    return Use(output, "read", {"file_path": str(path)})


def test_each_call_and_the_reasoning_has_a_line_and_a_ref_of_its_own(lab):
    change = {"file_path": "a.py", "old_string": "def f():\n  return 1", "new_string": "def f():\n  return 2"}
    both = [reading(lab.host.cwd / "src" / "a.py"), reading("b.py", SECOND)]
    script = Script().turn("Hello.")
    script.turn(
        "Fix it.",
        {"think": THOUGHT, "say": "Reading both.", "uses": both},
        Use("Edited.", "edit", change),
        Use("boom\n[exit code: 2]", "bash", {"command": "cd src && make"}),
    )
    chat = lab.chat(script.padding())
    shown = chat.shake("/shake deep").text
    excerpt = f"""T2:
- reasoning → REF
Reading both.
- read src/a.py ({len(FIRST)} chars) → REF
- read b.py ({len(SECOND)} chars) → REF
- edit a.py → REF
- bash make (failed, exit code 2; 19 chars) → REF
"""
    assert excerpt in REF.sub("REF", shown)
    assert "boom" not in shown

    lab.restart()
    thought, first, second, edit, _ = chat.readable()
    assert thought == THOUGHT
    assert (FIRST in first, SECOND in first, FIRST in second, SECOND in second) == (True, False, False, True)
    assert " def f():\n-  return 1\n+  return 2\n" in edit


def test_a_folder_outside_the_workspace_is_stated_once(lab):
    folder = "/opt/vendor/some-library/source"
    uses = [reading(f"{folder}/{name}.py", filler(3000, name)) for name in "abc"]
    chat = lab.chat(Script().turn("Look.", *uses, reading("/etc/motd")).padding())
    shown = chat.shake("/shake deep").text
    assert shown.count(folder) == 1
    assert f"T1:\n$DIR is {folder}\n" in shown
    assert re.findall(r"- read (\S+)", shown) == ["$DIR/a.py", "$DIR/b.py", "$DIR/c.py", "/etc/motd"]
    assert {hit["source"] for hit in chat.search(".", regex=True, source="$DIR/b.py")} == {
        f"read {folder}/b.py"
    }


def test_a_call_reads_whole_after_a_plain_shake_and_then_a_deep_one(lab):
    chat = lab.chat(Script().turn("Look.", {"think": THOUGHT, "uses": [reading("a.py")]}).padding())
    [placeholder] = REF.findall(chat.shake().text)
    chat.shake("/shake deep")
    assert chat.readable()[-1].endswith(f"{placeholder} ---\n{FIRST}")
    assert chat.read(placeholder) == FIRST


def test_what_a_block_held_has_a_ref_to_its_latest_version(start):
    todos = [Use("Noted.", "todo_write", {"todos": [task]}) for task in ("OLD TASK", "NEW TASK")]
    script = (
        Script()
        .turn("Plan.", Use(FIRST, "skill", {"name": "release"}), *todos)
        .turn("More.", reading("a.py"))
    )
    chat = start({"keepTurns": 1}).chat(script.padding())
    compress(chat, l0=key("T1", 1500))
    compress(chat, l0=key("T2"), l1=key("1"))
    held = re.search(rf"held skill release → ({REF.pattern}), to-do list → ({REF.pattern})", chat.say().text)
    assert FIRST in chat.read(held[1])
    assert "NEW TASK" in chat.read(held[2])
