"""`shake_read` and the stale mark, without a host."""

import json

import pytest

from dsh_ebb.demo.wire import estimate
from dsh_ebb.domain.conversation.refs import REF
from tests.support.recall import WORKSPACE, Removed, bash, edit, lines, one_per_turn, read, removed
from tests.support.script import IMAGE, Use, text
from tests.testbed import filler

# Pages


def test_a_page_is_plain_text_under_one_line_and_json_for_a_program():
    output = 'say("a\\b")\r\n\t价 🧾 \ud83d'
    page = removed(output).read("say")
    assert (page["text"], page["done"], page["nextOffset"]) == (output, True, None)
    assert page["shown"] == f"[T1 read src/app.py; all {len(output)} chars]\n{output[:-1]}\ufffd"


@pytest.mark.parametrize(
    ("spellings", "expected"),
    [
        (["2-3", "L2-L3", "2 – 3", "2:3", "2,3", "2 3", "2 to 3", "lines 2-3", [2, 3]], "row 2\nrow 3\n"),
        (["30", 30, "30-99", "30-", "-1", -1], "row 30\n"),
        (["-99", "0-", "1-30"], lines(30)),
    ],
)
def test_lines_are_read_in_every_obvious_spelling(spellings, expected):
    session = removed(lines(30))
    assert {session.read("row", lines=spelling)["text"] for spelling in spellings} == {expected}


@pytest.mark.parametrize("wanted", ["31", "5-2", "-0", "end"])
def test_lines_that_are_not_there_are_refused_with_the_count(wanted):
    session = removed(lines(30))
    assert "has 30 lines" in session.refusal("shake_read", ref=session.hits("row")[0]["ref"], lines=wanted)


def test_lines_that_take_two_pages_end_where_they_were_asked_to():
    session = removed(lines(30))
    first = session.read("row", lines="2-4", limit=10)
    rest = session.read("row", lines="2-4", offset=first["nextOffset"])
    assert first["shown"].startswith("[T1 read src/app.py; lines 2-3 of 30; chars 6-16 of 201; continue with")
    assert (first["text"] + rest["text"], rest["done"]) == ("row 2\nrow 3\nrow 4\n", True)


@pytest.mark.parametrize(
    ("config", "by_default", "at_most"),
    [
        ({}, 16_000, 40_000),
        ({"readDefaultLimit": 100}, 100, 40_000),
        ({"readDefaultLimit": 30_000}, 30_000, 40_000),
        ({"readMaxLimit": 4096}, 4096, 4096),
        ({"readMaxLimit": 20_000}, 16_000, 20_000),
    ],
)
def test_each_page_setting_works_alone(config, by_default, at_most):
    session = removed("x" * 50_000, config=config)
    assert len(session.read("xxx")["text"]) == by_default
    assert len(session.read("xxx", limit=1e21)["text"]) == at_most


@pytest.mark.parametrize("character", ["x", "价", "🧾", "\ud83d"])
def test_pages_stay_under_the_spill_limit_and_add_up_to_the_text(character):
    output = "start" + character * 9000
    session, pages = removed(output, spillTokens=1000), [{"nextOffset": 0, "text": "", "shown": ""}]
    while (offset := pages[-1]["nextOffset"]) is not None:
        pages.append(session.read("start", offset=offset))
    assert "".join(page["text"] for page in pages) == output
    assert 800 < max(estimate(page["shown"]) for page in pages) < 990


# Calls


def test_a_call_reads_with_its_edit_as_a_diff_and_names_its_logged_json():
    change = edit("a.py", "def f():\n    return 1\n# end", "def f():\n    return 2\n# end")
    session = removed(change)
    whole = session.call("shake_read", ref=session.hits("return 2")[0]["passageRef"])["text"]
    assert whole.startswith(
        "file_path: a.py\nold_string → new_string:\n def f():\n-    return 1\n+    return 2\n # end\n"
    )
    assert whole.endswith("\nEdited.")
    logged = session.call("shake_read", ref=REF.findall(whole)[0])["text"]
    assert json.loads(logged) == change.arguments


def test_an_edit_that_shares_no_line_is_given_as_it_is():
    assert "old_string: one\nnew_string: two" in removed(edit("a.py", "one", "two")).search("two")["shown"]


def test_the_refs_of_a_call_and_of_an_image_never_change():
    """Excerpts in stored logs hold such refs."""
    script = one_per_turn(Use([text("A chart."), IMAGE], "read_image", {"file_path": "chart.png"}))
    for row in script.rows:
        if "message" in row["data"]:
            row["data"]["message"]["id"] = row["type"] + str(row["data"]["step"])
    session = Removed(script)
    call = session.hits("chart.png")[0]["passageRef"]
    image = REF.findall(session.call("shake_read", ref=call)["text"])[-1]
    assert (call, image) == ("shake:2:41a6bf097b1a", "shake:2:89cfffd2f254")
    assert session.call("shake_read", ref=image)["image"] == IMAGE


# Stale copies


def editor(command):
    return Use("ok", "str_replace_editor", {"command": command, "path": f"{WORKSPACE}/src/app.py"})


@pytest.mark.parametrize(
    "write",
    [
        edit("src/app.py"),
        edit(f"{WORKSPACE}/src/../src/app.py"),
        Use("ok", "write", {"file_path": "./src/app.py", "content": ""}),
        editor("str_replace"),
        bash("echo 1 >> src/app.py"),
        bash("cat > 'src/app.py' <<EOF\n1\nEOF"),
        bash("cat <<'EOF' >src/app.py\n1\nEOF"),
        bash("cat > a <<EOF\n1\nEOF\nmv a src/app.py"),
        bash("cd src && make | tee -a app.py"),
        bash("rm app.py", workdir="src"),
        bash("set -e\nsed -E -i.bak 's/a;/b|c/' src/app.py"),
    ],
    ids=lambda use: str(use.arguments),
)
def test_a_later_write_marks_hits_and_pages_as_stale(write):
    session = removed("the old text", "other", write)
    for found in (session.search("old text"), session.search("olds"), page := session.read("old text")):
        assert "stale: app.py was changed in T3" in found["shown"]
    assert page["stale"] == {"path": "src/app.py", "turn": 3}


@pytest.mark.parametrize(
    "other",
    [
        edit("src/app.py", error=True),
        edit("app.py"),
        editor("view"),
        bash("cat src/app.py > copy.py 2>&1"),
        bash("docker run --rm lint src/app.py"),
        bash("rm a.pyc\ncat src/app.py"),
        bash("cat > notes <<EOF\nrm src/app.py\nEOF"),
    ],
    ids=lambda use: str(use.arguments),
)
def test_nothing_else_does(other):
    assert removed(edit("src/app.py"), "the old text", other).read("old text")["stale"] is None


@pytest.mark.parametrize(
    ("workspace", "seen", "write", "path"),
    [
        (WORKSPACE, bash("head src/app.py", "old text"), edit("src/app.py"), "src/app.py"),
        (WORKSPACE, read("Makefile", "old text"), bash("echo >> Makefile"), "Makefile"),
        (WORKSPACE, read("my notes.md", "old text"), bash('echo > "my notes.md"'), "my notes.md"),
        ("C:\\shop", read("src\\app.py", "old text"), edit("c:/shop/src/app.py"), "src/app.py"),
        ("C:\\shop", read("D:\\a.py", "old text"), edit("D:/a.py"), "D:/a.py"),
    ],
)
def test_a_file_is_known_in_any_spelling(workspace, seen, write, path):
    assert removed(seen, write, workspace=workspace).read("old text")["stale"] == {"path": path, "turn": 2}


def test_a_write_that_is_still_in_the_context_counts_and_the_latest_is_named():
    session = removed("the old text" + filler(100), edit("src/app.py"))
    assert session.read("old text")["stale"]["turn"] == 2
    session.script.turn("Again.", edit("src/app.py"))
    assert session.read("old text")["stale"]["turn"] == 3
