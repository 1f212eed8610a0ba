"""Older logs in the reading commands and the Python API, with no DSH."""

import json

import pytest
import zstandard

from dsh_ebb import audit_sessions, list_sessions, open_session
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.read_ahead import ReadAhead
from tests.cli.test_reading import run
from tests.older.recorded import NAMES, as_text, of_type, recorded, store

each_sdk = pytest.mark.parametrize("version", [0, 3])


def test_every_reading_command_works_and_writes_nothing(tmp_path):
    home = tmp_path / "home"
    path = store(home, recorded(0, "long"))
    before = path.read_bytes()

    def cli(*arguments):
        return run(*arguments, "--home", home).stdout.decode()

    ref = json.loads(cli("search", "long", "pier 30", "--json"))["hits"][0]["ref"]
    assert "tide 30 潮水 rises at pier 30\n" in cli("read", "long", ref)
    assert ref in cli("removed", "long")
    assert "Thank you." in cli("show", "long")
    assert "prune" in cli("audit", "long")
    assert json.loads(cli("map", "long", "--json"))["hostTokens"] == open_session(path).host_tokens
    assert "older log format 0, so whether DSH would reopen it was not checked" in cli("verify", "long")
    assert cli("preview", "long", "--deep")
    assert cli("cost", "long")
    cli("report", "long", "--output", tmp_path / "report.html")
    assert "prune" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], before)


@each_sdk
def test_sessions_are_listed_with_their_titles_and_parents(tmp_path, version):
    for name in NAMES:
        store(tmp_path, recorded(version, name), id=name)
    listed = {entry.id: (entry.kind, entry.parent, entry.title) for entry in list_sessions(tmp_path)}
    assert listed == {
        **dict.fromkeys(["talk", "long", "family"], ("root", None, "List the tides.")),
        "subagent": ("subagent", "family", "Say hello."),
        "fork": ("subagent", "family", "List the tides."),
    }


def test_a_folder_with_several_logs_counts_once_as_its_newest(tmp_path):
    def counted():
        [entry] = list_sessions(tmp_path)
        return entry.path, len(audit_sessions(home=tmp_path).operations)

    oldest = store(tmp_path, recorded(0, "long"))
    assert counted() == (str(oldest), len(open_session(oldest).operations))
    plain = store(tmp_path, recorded(3, "long"))
    assert counted() == (str(plain), len(open_session(plain).operations))
    packed = plain.with_name(f"{plain.name}.zstd")
    packed.write_bytes(zstandard.compress(plain.read_bytes()))
    assert counted() == (str(packed), len(open_session(plain).operations))


def test_a_log_from_windows_is_found_by_its_workspace_on_any_system(tmp_path):
    cwd = "C:\\Users\\dev\\港口\\app"
    path = store(tmp_path, recorded(0, "long"), cwd=cwd)
    assert [entry.workspace for entry in list_sessions(tmp_path)] == [cwd]
    for folder in (cwd, "C:\\Users\\dev", "c:/Users/dev/"):
        assert len(audit_sessions(home=tmp_path, workspace=folder).operations) == len(
            open_session(path).operations
        )
    assert not audit_sessions(home=tmp_path, workspace="C:\\Users\\de").operations


def test_a_message_before_the_first_step_still_follows_the_system_prompt(tmp_path):
    lines = recorded(0, "talk")
    step, prompt = of_type(lines, "step/start")[0], of_type(lines, "user/message")[0]
    expected = open_session(store(tmp_path, lines)).show().messages
    step["seq"], prompt["seq"] = prompt["seq"], step["seq"]
    lines[1:] = sorted(lines[1:], key=lambda row: row.get("seq", row.get("seq0")))
    shown = open_session(store(tmp_path, lines)).show().messages
    assert [(m.kind, m.tokens) for m in shown] == [(m.kind, m.tokens) for m in expected]


@each_sdk
def test_verify_passes_a_whole_log_and_a_torn_one_and_fails_a_damaged_one(tmp_path, version):
    lines = recorded(version, "long")
    path = store(tmp_path, lines)
    session = open_session(path)
    whole = session.verify()
    assert (whole.ok, whole.log_format, whole.checked_reopening) == (True, version, False)
    assert whole.events == session.events
    path.write_bytes(as_text(lines)[:-20])
    assert (session.verify().ok, session.verify().torn_tail) == (True, True)
    path.write_bytes(as_text(lines[:20] + lines[21:]))
    assert "missing or out of order" in session.verify().findings[0].problem


@each_sdk
def test_reading_resumes_at_a_converted_seq(tmp_path, version):
    log = LogFile(store(tmp_path, recorded(version, "long")))
    assert list(log.rows(since=30)) == list(log.rows())[30:]
    assert next(log.rows(since=30))["seq"] == 30


def test_the_engine_builds_nothing_on_a_log_that_dsh_has_yet_to_migrate(tmp_path):
    assert ReadAhead(LogFile(store(tmp_path, recorded(3, "talk")))).take() is None
