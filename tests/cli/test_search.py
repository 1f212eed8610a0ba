"""`dsh-ebb search` and `read --lines`, run as a user runs them, and the same through the Python API."""

import json

import pytest

from dsh_ebb import open_session
from tests.cli.test_reading import run
from tests.support.recall import WORKSPACE, bash, edit, removed
from tests.testbed.logs import write_log


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    build = bash(
        "make", "one\nerror TS2307: no module './config.js' \x1b[2J\ud83d 端口\nlast\n[exit code: 2]"
    )
    rows = removed("config = 1", build, edit("src/app.py")).script.rows
    return write_log(tmp_path_factory.mktemp("home"), "s", rows, cwd=WORKSPACE)


def test_keywords_print_the_line_with_its_source_and_no_control_codes(log):
    shown = run("search", log, "TS2307 config.js").stdout.decode()
    assert "--- T2 bash make → shake:2:" in shown
    assert "error TS2307: no module './config.js'" in shown
    assert "stale: app.py was changed in T3" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("query", "flags", "options", "turns"),
    [
        ("config", [], {}, [2, 1]),
        (r"^config = \d", ["--regex"], {"regex": True}, [1]),
        ("config", ["--source", "failed"], {"source": "failed"}, [2]),
        ("config", ["--turns", "1"], {"turns": 1}, [1]),
    ],
)
def test_the_command_and_the_api_give_the_same_hits(log, query, flags, options, turns):
    found = json.loads(run("search", log, query, *flags, "--json").stdout)
    assert found == open_session(log).search(query, **options).to_json()
    assert [hit["turn"] for hit in found["hits"]] == turns


def test_a_hits_ref_narrows_a_search_and_reads_by_lines(log):
    [hit] = open_session(log).search("端口").hits
    assert b"T1" not in run("search", log, "config", "--ref", hit.ref).stdout
    assert run("read", log, hit.ref, "--lines", "-2").stdout == b"last\n[exit code: 2]"


def test_no_hit_gives_a_hint_and_a_bad_regex_its_fault(log):
    assert b"Try other words" in run("search", log, "zeppelin").stdout
    assert b"missing )" in run("search", log, "(", "--regex", code=1).stderr
