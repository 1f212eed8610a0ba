import json
import re
from pathlib import Path

import pytest

from benchmarks.audit import pruned_at_every_step
from dsh_ebb import open_session, write_report
from tests.audit.logs import SECRET, compacted, failed_compaction, store
from tests.support.script import Script, Use

STORED = Path(__file__).parents[1] / "stored"


def test_words_and_the_workspace_appear_only_on_request(home, run, tmp_path):
    script = failed_compaction(compacted().turn(f"Say {SECRET}."))
    store(home, "s", script, cwd="/projects/private")
    page = tmp_path / "报告.html"
    assert run("report", "s", "--output", page).code == 0
    assert not re.search(f"{SECRET}|private|家", page.read_text(encoding="utf-8"))
    written = json.loads(run("report", "s", "--output", page, "--with-text", "--json").out)
    assert written == {"output": str(page), "bytes": page.stat().st_size, "withText": True}
    for words in (f"<h1>{SECRET}</h1>", f"<td>{SECRET}</td>", f"Say {SECRET}.", "/projects/private"):
        assert words in page.read_text(encoding="utf-8")


@pytest.mark.parametrize("target", ["itself", "a link to it", "another log"])
def test_a_log_is_never_overwritten(home, run, tmp_path, target):
    log, link = store(home, "s", compacted()), tmp_path / "report.html"
    link.hardlink_to(log)
    other = store(home, "t", compacted(), compressed=True)
    output = {"itself": log, "a link to it": link, "another log": other}[target]
    before = output.read_bytes()
    result = run("report", "s", "--output", output)
    assert (result.code, output.read_bytes()) == (1, before)
    assert "is a log" in result.err


@pytest.mark.parametrize("output", [".", "missing/report.html"])
def test_an_output_that_cannot_be_written_gets_one_line(home, run, tmp_path, output):
    store(home, "s", compacted())
    result = run("report", "s", "--output", tmp_path / output)
    assert result.code == 1
    assert re.fullmatch("dsh-ebb: Cannot write .*\n", result.err)


def test_an_unreadable_log_leaves_an_earlier_report_as_it_was(home, run, tmp_path):
    store(home, "s", compacted()).write_bytes(b"junk")
    page = tmp_path / "report.html"
    page.write_text("earlier")
    assert (run("report", "s", "--output", page).code, page.read_text()) == (1, "earlier")


@pytest.mark.parametrize("script", [Script(), Script().begin("Hi."), Script().turn("Hi.")])
def test_a_session_that_has_barely_begun_has_a_report(home, tmp_path, script):
    page = tmp_path / "report.html"
    write_report(store(home, "s", script), page, with_text=True)
    assert "Nothing has left this context." in page.read_text(encoding="utf-8")
    assert "1970-" not in page.read_text(encoding="utf-8")


def test_the_history_names_the_turns_and_the_kinds_that_each_operation_took(tmp_path):
    page = tmp_path / "report.html"
    write_report(STORED / "v2" / "shakes.jsonl.zstd", page)
    rows = re.findall(r'<tr id="op-.*?</tr>', page.read_text(encoding="utf-8"), re.DOTALL)
    deep, plain = (re.findall(r"<td[^>]*>(.*?)</td>", row) for row in rows[:2])
    assert deep[:4] == ["Deep shake", "completed", "792", "turns 1–2"]
    assert deep[4:6] == ["reasoning, tool results (read ×2, bash ×1), tool arguments, answers", "you"]
    assert plain[3:5] == ["turns 2–3", "tool results (read ×1, bash ×1), answers"]


def test_the_page_stays_small_and_accounts_for_thousands_of_operations(home, tmp_path):
    script = Script()
    for _ in range(1750):
        script.turn("<" * 50, Use("x" * 400, "&" * 60), Use("y" * 400, "&" * 60))
    log, page = store(home, "s", Script(pruned_at_every_step(script.rows))), tmp_path / "report.html"
    assert len(open_session(log).operations) == 3500
    assert write_report(log, page, with_text=True) < 2_000_000
    html = page.read_text(encoding="utf-8")
    assert sum(map(int, re.findall(r"DSH&#39;s cut, (\d+) operations", html))) == 3500
    assert "The first 500 are only in the chart." in html
