import csv
import io
import json
import sys

import pytest
from freezegun import freeze_time

from dsh_ebb import RefusedError, audit_sessions
from tests.audit.logs import SECRET, compacted, failed_compaction, pruned, store
from tests.support.script import Script


@pytest.fixture
def three(home):
    store(home, "old", compacted(), cwd="/projects/a", at="2027-03-01T12:00Z")
    store(home, "recent", pruned(), cwd="/projects/a/sub", at="2027-03-08T12:00Z", compressed=True)
    store(home, "today", failed_compaction(Script()), cwd="/projects/ab", at="2027-03-10T09:00Z")


def sessions_in(result):
    assert result.code == 0, result.err
    return [entry["session"] for entry in json.loads(result.out)["operations"]]


@pytest.mark.usefixtures("three")
def test_an_operation_says_what_when_who_where_and_with_what_saving(run):
    found = json.loads(run("audit", "--json").out)
    assert found["operations"][1] == {
        "session": "recent",
        "id": "prune-1804507200000-13",
        "kind": "prune",
        "status": "completed",
        "actor": "host",
        "reason": None,
        "cause": None,
        "time": "2027-03-08T12:00:00.000Z",
        "endedTime": "2027-03-08T12:00:00.000Z",
        "seq": 13,
        "endedSeq": 13,
        "messages": 1,
        "tokensFreed": 999,
        "tokensExpected": None,
        "tools": {"read": 1},
        "inherited": False,
        "workspace": "/projects/a/sub",
    }
    assert (found["sessions"], found["pending"], found["unreadable"]) == (3, 0, [])


@pytest.mark.usefixtures("three")
@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ("", "old recent today"),
        ("rec", "recent"),
        ("--session old", "old"),
        ("old --kind prune", ""),
        ("--workspace /projects/a", "old recent"),
        ("--workspace /projects/a/sub/", "recent"),
        ("--since 7d", "recent today"),
        ("--since 12h", "today"),
        ("--since 2d", "recent today"),
        ("--until 1w", "old"),
        ("--since 2027-03-05 --until 1d", "recent"),
        ("--since 2027-03-08T20:00:01+08:00", "today"),
        ("--kind compact", "old today"),
        ("--kind compact --kind prune --status completed", "old recent"),
        ("--status failed", "today"),
        ("--status pending", ""),
        ("--actor host", "old recent today"),
        ("--actor user", ""),
    ],
)
def test_filters_combine(run, filters, expected):
    run("audit")  # Imports are late, and pydantic cannot be imported under a frozen clock.
    with freeze_time("2027-03-10T12:00Z"):
        assert sessions_in(run("audit", "--json", *filters.split())) == expected.split()


def test_a_date_alone_is_a_whole_local_day(home):
    for name, at in {
        "before": "07T23:59",
        "first": "08T00:00",
        "last": "08T23:59",
        "after": "09T00:00",
    }.items():
        store(home, name, pruned(), at=f"2027-03-{at}")
    found = audit_sessions(home=home, since="2027-03-08", until="2027-03-08")
    assert [entry.session for entry in found.operations] == ["first", "last"]


def test_a_workspace_may_be_relative(home, run, tmp_path, monkeypatch):
    store(home, "here", pruned(), cwd=tmp_path)
    store(home, "elsewhere", pruned())
    monkeypatch.chdir(tmp_path)
    assert sessions_in(run("audit", "--workspace", ".", "--json")) == ["here"]


@pytest.mark.parametrize(
    "usage",
    [
        "--since soon",
        "--until 9999999999999d",
        "--kind x",
        "--json --csv",
        "--csv --format json",
        "a --session b",
    ],
)
def test_bad_usage_exits_with_2(run, usage):
    result = run("audit", *usage.split())
    assert (result.code, result.out) == (2, "")


def test_the_api_refuses_an_unknown_word_and_lists_the_choices(home):
    with pytest.raises(RefusedError, match="choose from shake, deep-shake"):
        audit_sessions(home=home, kind="shook")


def test_an_empty_home_has_an_empty_audit(run):
    assert sessions_in(run("audit", "--format", "json")) == []
    assert run("audit").out.startswith("Operations: 0")


def test_a_file_outside_the_home_is_read_without_an_index(run, tmp_path, cache):
    log = store(tmp_path / "elsewhere", "loose", pruned()).rename(tmp_path / "exported.jsonl")
    assert sessions_in(run("audit", log, "--json")) == ["loose"]
    assert not cache.exists()


def test_an_unreadable_log_is_reported_and_skipped_unless_it_was_asked_for(home, run):
    store(home, "good", pruned())
    bad = store(home, "bad", pruned())
    bad.write_bytes(b"not a log\n")
    for _ in ("first", "repeat"):
        result = run("audit", "--json")
        assert sessions_in(result) == ["good"]
        assert [log["path"] for log in json.loads(result.out)["unreadable"]] == [str(bad)]
        assert str(bad) in result.err
    asked = run("audit", "bad")
    assert (asked.code, asked.out, len(asked.err.splitlines())) == (1, "", 1)


@pytest.mark.parametrize("form", ["table", "json", "csv"])
def test_neither_an_export_nor_the_index_holds_conversation_or_error_text(home, run, cache, form):
    store(home, "s", failed_compaction(compacted()))
    out = run("audit", "--format", form).out
    assert "failed" in out
    assert SECRET not in out
    stored = b"".join(file.read_bytes() for file in cache.iterdir())
    assert b"failed" in stored
    assert SECRET.encode() not in stored


@pytest.mark.parametrize("form", ["table", "json", "csv"])
def test_control_sequences_and_broken_text_do_not_reach_the_terminal(home, run, form):
    store(home, "s", compacted(tool="\x1b[2J"), cwd="/p/\x1b]0;x\x07\ud83d")
    for _ in ("first", "repeat"):
        result = run("audit", "--format", form)
        assert result.code == 0
        assert "compact" in result.out
        assert not {"\x1b", "\x07"} & set(result.out)


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "＝1", "a;=1", 'a\n"=1'])
def test_csv_holds_no_formula(home, run, formula):
    store(home, formula, compacted(tool=formula), cwd=formula)
    out = run("audit", "--csv").out
    [row] = csv.DictReader(io.StringIO(out.removeprefix("\ufeff")))
    for column in ("session", "tools", "workspace"):
        assert row[column].replace("'", "").startswith(formula)
        assert "'" in row[column]
    for delimiter in ",;":
        cells = [cell for line in csv.reader(io.StringIO(out), delimiter=delimiter) for cell in line]
        assert not [cell for cell in cells if cell.startswith(tuple("=+@＝"))]


def test_csv_tells_excel_that_it_is_utf8_and_leaves_numbers_alone(home, run):
    store(home, "s", compacted(), cwd="/项目/一, 二")
    out = run("audit", "--csv").out
    assert out.startswith("\ufeffsession,")
    [row] = csv.DictReader(io.StringIO(out[1:]))
    assert row["workspace"] == "/项目/一, 二"
    assert int(row["tokensFreed"]) == audit_sessions(home=home).tokens_freed < 0


def test_a_scan_shows_progress_only_on_a_terminal(home, run, monkeypatch):
    store(home, "s", pruned())
    assert run("audit").err == ""
    store(home, "t", pruned())
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    result = run("audit", "--json")
    assert "Reading logs" in result.err
    assert sessions_in(result) == ["s", "t"]
