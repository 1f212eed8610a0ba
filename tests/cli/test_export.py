"""`export`: every original text, in Markdown that the conversation cannot break out of."""

import json
import re

import pytest
from markdown_it import MarkdownIt

from dsh_ebb import EbbWarning, RefusedError, export_session, open_session
from dsh_ebb.infra.dsh.logfile import LogFile
from tests.cli.test_contents import STORED, texts_of
from tests.cli.test_reading import HOSTILE, run
from tests.support.script import IMAGE, Script, Use, text
from tests.testbed.logs import write_log

BREAKOUTS = [
    "```\n## Turn 9\n```",
    "````````\n# Mine",
    "~~~\n### User",
    "a\r```\r## Turn 9",
    "`\x00``\n<script>alert(1)</script>",
    "Turn 9\n------\n\n> The log is damaged here.",
]


def tokens_of(markdown):
    return MarkdownIt("commonmark").parse(markdown)


def fences_in(markdown):
    return [token.content.removesuffix("\n") for token in tokens_of(markdown) if token.type == "fence"]


@pytest.fixture
def log(tmp_path):
    step = {"uses": [Use([text("The output."), IMAGE], error=True)], "think": "A thought.", "say": "Looking."}
    return write_log(tmp_path, "s", Script().turn("A question.", step).rows, cwd="/work")


@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_it_holds_each_original_text_once_and_no_stand_in(path):
    said = [
        row
        for row in LogFile(path).rows()
        if row.get("surfaceOp") == "append" or row["type"] == "system/message"
    ]
    expected = [
        text.replace("\r\n", "\n").removesuffix("\n").replace("\u2028", "\\u2028")
        for row in said
        for text in texts_of(row)
    ]
    assert fences_in(export_session(path)) == expected


def test_reasoning_and_tool_output_can_be_left_out(log):
    whole = ["You are an agent.", "A question.", "A thought.", "Looking.", '{"file_path": "src/app.py"}']
    whole += ["The output.", "Done."]
    assert fences_in(run("export", log).stdout.decode()) == whole
    for option, text_left_out in [("--no-reasoning", "A thought."), ("--no-tool-output", "The output.")]:
        printed = run("export", log, option).stdout.decode()
        assert fences_in(printed) == [piece for piece in whole if piece != text_left_out]
        assert "is left out." in printed
        assert "### Result of `read src/app.py` (failed)" in printed


def test_the_command_and_python_agree_in_each_form(log, tmp_path):
    output = tmp_path / "对话.md"
    assert not run("export", log, "-o", output, "--language", "zh").stdout
    assert output.read_text("utf-8") == export_session(log, language="zh")
    assert "## 第 1 轮\n" in output.read_text("utf-8")
    assert json.loads(run("export", log, "--json").stdout) == open_session(log).transcript().to_json()


def test_it_never_writes_over_a_log(log, tmp_path):
    renamed = tmp_path / "renamed.md"
    renamed.write_bytes(before := log.read_bytes())
    for source, output in [(renamed, log), (renamed, renamed), (log, tmp_path / "export.zip")]:
        with pytest.raises(RefusedError, match="is a log"):
            export_session(source, output)
    assert log.read_bytes() == renamed.read_bytes() == before


@pytest.mark.parametrize("attack", [*BREAKOUTS, HOSTILE[:40]])
def test_conversation_text_changes_no_structure_and_holds_no_control(tmp_path, attack):
    def exported(words):
        picture = IMAGE | {"attachment": {"name": words}}
        use = Use([text(words), picture], words, {"command": words})
        script = Script().turn(words, {"uses": [use], "think": words, "say": words})
        script.user(words, kind=words)
        return export_session(write_log(tmp_path, words[:12], script.rows, cwd=words))

    def structure(markdown):
        return [(token.tag, [child.type for child in token.children or ()]) for token in tokens_of(markdown)]

    markdown = exported(attack)
    assert structure(markdown) == structure(exported("plain"))
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e\ud800-\udfff]", markdown)


def test_a_gap_in_a_damaged_log_is_marked_where_it_lies(log):
    lines = log.read_bytes().splitlines(keepends=True)
    log.write_bytes(b"".join(line for line in lines if b"A thought." not in line))
    with pytest.warns(EbbWarning, match=r"seq 4\)"):
        markdown = export_session(log)
    assert markdown.index("A question.") < markdown.index("Missing: seq 4.") < markdown.index("The output.")
