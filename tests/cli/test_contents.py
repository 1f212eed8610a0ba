"""`show` and `removed`, in the terminal and in Python, on logs that DSH wrote."""

import json
from collections import Counter
from pathlib import Path

import pytest

from dsh_ebb import open_session
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.dsh.rows import RESTORED
from tests.cli.test_reading import HOSTILE, run
from tests.host.test_dsh_shake import with_request
from tests.support.lab import Lab
from tests.support.script import IMAGE, Script, Use, text
from tests.support.stories import OUTPUTS, THOUGHT, bulky
from tests.support.tiers import compress, key
from tests.testbed import filler

STORED = sorted((Path(__file__).parents[1] / "stored").glob("v*/*.jsonl.zstd"))
FILE = {"type": "file", "attachment": {"attachmentId": "sha256:" + "b" * 64, "name": "报告.pdf", "bytes": 9}}
STAND_INS = ("dsh-ebb-excerpt", "dsh-ebb-note", RESTORED)
FALSE_HEADING = "== T9 | user | 1 tokens"


def texts_of(row):
    blocks = row["data"].get("message", row["data"])["content"]
    return list(filter(None, (block.get("text") or block.get("arguments") for block in blocks)))


def assert_accounts_for_every_text(session):
    """Each text that was said is either shown or listed, and never both."""
    rows = {row["seq"]: row for row in LogFile(session.path).rows() if "surfaceOp" in row}
    items = [item for item in session.removed().items if item.length]
    listed = Counter((item.seq, session.read(item.ref)) for item in items)
    shown = {m.seq: [p.text for p in m.content if getattr(p, "text", "")] for m in session.show().messages}
    assert list(shown) == [seq for seq in session.surface if seq in shown]
    assert all(shown.get(seq, []) == texts_of(rows[seq]) for seq in session.surface)

    original, expected = {}, Counter()
    for seq, row in rows.items():
        is_rewritten = row["type"] == "tool/result" and row["surfaceOp"] != "append"
        is_stand_in = row["data"].get("source", {}).get("kind") in STAND_INS
        original[seq] = original[row["surfaceOp"]["startSeq"]] if is_rewritten else seq
        if not is_rewritten and not is_stand_in:
            expected.update((seq, words) for words in texts_of(row))
    expected -= Counter((original[seq], words) for seq in shown for words in shown[seq])
    quotes = (ref for seq in shown for ref in rows[seq]["data"].get("source", {}).get("quotes", ()))
    restored = set(map(session.read, quotes))
    assert listed == Counter({key: count for key, count in expected.items() if key[1] not in restored})

    audited = {(entry.id, entry.kind, entry.actor) for entry in session.operations if entry.messages}
    assert {(op.id, op.kind, op.actor) for item in items if (op := item.operation)} <= audited
    assert all(item.operation or item.kind == "system" for item in items)


@pytest.fixture(scope="module")
def chat(tmp_path_factory):
    """A plain shake, then a deep one, then a summary of the first three turns."""
    lab = Lab(tmp_path_factory.mktemp("家 home"))
    script = Script().turn(
        "先看配置。", Use(filler(5000, "first"), arguments={"file_path": "配置/端口.toml"})
    )
    script.turn(f"Go.\n{FALSE_HEADING}", Use(HOSTILE, "bash", {"command": "cat \x1b[2J"}, error=True))
    script.turn(
        "Two texts.", Use([text(filler(6000, "large")), text("a small one")], "grep", {"pattern": "x"})
    )
    script.turn("Read on.", {"uses": [Use(OUTPUTS[1])], "think": THOUGHT, "say": "Reading it."})
    chat = lab.chat(script.padding())
    chat.before = chat.stored().events - 1
    chat.shake()
    chat.after_plain = chat.stored().events - 1
    chat.shake("/shake deep")
    compress(chat, l0=key("T3", 20, "配置"))
    chat.say()
    chat.log = chat.stored().path
    yield chat
    lab.close()


@pytest.mark.parametrize("log", STORED, ids=lambda log: log.name)
def test_every_text_of_a_stored_log_is_shown_or_listed_once(log):
    assert_accounts_for_every_text(open_session(log))


def test_every_text_is_shown_or_listed_once_after_shakes_and_a_summary(chat):
    assert_accounts_for_every_text(chat.stored())


def test_show_gives_what_the_model_was_sent_in_order(lab):
    chat = lab.chat(bulky())
    sent = chat.shake().text
    context, position = chat.stored().show(), 0
    for message in context.messages[1:-1]:  # From after the system prompt to before the answer.
        for piece in message.content:
            if piece.kind == "text":
                position = sent.index(piece.text, position) + len(piece.text)
    assert {"placeholder", "excerpt", "prompt", "assistant"} <= {m.kind for m in context.messages}
    assert sum(m.tokens for m in context.messages) == sum(lab.host.surface(chat.id).tokens)
    assert context.tokens == context.host_tokens + context.tool_tokens + context.unestimated_tokens


def test_each_text_names_the_operation_that_took_it(chat):
    session = chat.stored()
    items = {session.read(item.ref): item for item in session.removed().items}
    taken = {
        words: (item.turn, item.source, item.operation.kind)
        for words, item in items.items()
        if item.operation
    }
    assert taken[filler(5000, "first")] == (1, "read 配置/端口.toml", "shake")
    assert taken[filler(6000, "large")] == (3, "grep x", "shake")
    assert taken[THOUGHT] == (4, "reasoning", "deep-shake")
    assert taken["先看配置。"] == (1, "user", "compress")
    assert [words for words, item in items.items() if item.still_quoted and item.turn == 4] == ["Reading it."]


def test_what_dsh_and_other_plugins_removed_is_listed_under_their_names(lab):
    script = Script().turn("One.", answer="First.").turn("Two.", answer="Second.")
    said = [row["seq"] for row in script.rows if row["type"] in ("user/message", "assistant/message")]
    block = script.checkpoint(said[:2], ["〔L1〕旧摘要\nIt began."], "ic-1")
    script.checkpoint([block, *said[2:]], ["All of it."])
    session = lab.chat(script).stored()
    assert [(item.kind, item.opening, item.operation.actor) for item in session.removed().items] == [
        ("prompt", "One.", "dsh-ebbing-context"),
        ("assistant", "First.", "dsh-ebbing-context"),
        ("summary", "旧摘要", "host"),
        ("prompt", "Two.", "host"),
        ("assistant", "Second.", "host"),
    ]
    adopted = lab.chat(with_request()[0])
    adopted.say()
    assert "dsh-shake" in {
        item.operation.actor for item in adopted.stored().removed().items if item.operation
    }


def test_a_text_that_a_rewritten_result_keeps_is_listed_only_once_it_leaves(lab):
    script = Script().begin("Go.").step([Use([text("long and whole"), text("kept"), IMAGE])])
    result = next(row for row in script.rows if row["type"] == "tool/result")
    pruned = result["data"]["message"] | {"content": [text("long"), text("kept"), IMAGE]}
    over = {"op": "replace", "startSeq": result["seq"], "endSeq": result["seq"]}
    script.add(
        "tool/result", result["data"] | {"message": pruned}, surfaceOp=over, sourceEventSeqs=[result["seq"]]
    )
    session = lab.chat(script.step(say="Done.").end()).stored()
    assert [session.read(item.ref) for item in session.removed().items] == ["long and whole"]
    assert "shortened-result" in [message.kind for message in session.show().messages]

    script.checkpoint(session.surface[1:], ["All of it."])
    session = lab.chat(script).stored()
    left = [item for item in session.removed().items if item.seq == result["seq"]]
    assert [(item.length, item.operation.kind) for item in left] == [
        (14, "prune"),
        (4, "compact"),
        (None, "compact"),
    ]


def test_attachments_are_named_and_empty_messages_left_out(lab):
    script = Script().turn([text("Look."), IMAGE, FILE], Use([]), answer="").turn([], answer="Seen.")
    said = [row["seq"] for row in script.rows if "surfaceOp" in row]
    log = lab.chat(script).stored().path
    kinds = [message.kind for message in open_session(log).show().messages]
    assert kinds == ["system", "prompt", "assistant", "result", "assistant"]
    assert (
        "  [text]\n    Look.\n  [image image/png 1x1]\n  [file 报告.pdf]\n"
        in run("show", log).stdout.decode()
    )

    script.checkpoint(said[1:], ["A picture and a file."])
    items = lab.chat(script).stored().removed().items
    assert [(item.kind, item.source) for item in items[1:3]] == [
        ("image", "image/png 1x1"),
        ("file", "报告.pdf"),
    ]


def test_show_prints_a_heading_for_each_message_and_no_control_sequence(chat):
    shown = run("show", chat.log, "--at", chat.before).stdout.decode()
    headings = [line for line in shown.split("\n") if line.startswith("==")]
    assert len(headings) == len(open_session(chat.log, at=chat.before).show().messages)
    assert any(line.startswith("== T2 | result of bash cat [2J (failed) | 1,") for line in headings)
    assert f"    {FALSE_HEADING}" in shown
    assert "  [reasoning]\n" in shown
    assert not set(shown) & set("\x1b\x07\x9b\u202e")
    assert (
        "== T1 | placeholder for read 配置/端口.toml |"
        in run("show", chat.log, "--at", chat.after_plain).stdout.decode()
    )
    assert "== T1-T3 | L1 summary |" in run("show", chat.log).stdout.decode()


def test_removed_prints_refs_that_read(chat):
    listing = run("removed", chat.log).stdout.decode()
    [row] = [line for line in listing.split("\n") if " result " in line and "配置/端口.toml" in line]
    assert run("read", chat.log, row.split()[0]).stdout.decode() == filler(5000, "first")
    assert "#1 shake" in row
    assert chat.stored().operations[0].id in listing
    assert "\x1b" not in listing
    assert run("removed", chat.log, "--at", chat.before).stdout.strip() == b"Nothing has left the context."


def test_the_json_is_that_of_the_python_api(chat):
    shown = json.loads(run("show", chat.log, "--at", chat.before, "--json").stdout)
    assert shown == open_session(chat.log, at=chat.before).show().to_json()
    assert HOSTILE in [piece["text"] for message in shown["messages"] for piece in message["content"]]
    assert json.loads(run("removed", chat.log, "--json").stdout) == chat.stored().removed().to_json()
