import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from dsh_ebb import audit_sessions
from dsh_ebb.infra.dsh.archive import stamp_of
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.infra.index import file
from dsh_ebb.infra.index.file import CACHE_VARIABLE
from dsh_ebb.infra.index.operations import AuditIndex, Reading
from tests.audit.logs import compacted, failed_compaction, pruned, store
from tests.support.script import Script


def audit(home):
    """The operations found, and the sessions that had to be read for them."""
    read = []

    def watch(logs):
        read.extend(log.parent.name for log in logs)
        return logs

    return [
        (entry.session, entry.kind) for entry in audit_sessions(home=home, progress=watch).operations
    ], read


def index_of(home):
    return AuditIndex(Home(home))


def cursors(home):
    with closing(sqlite3.connect(index_of(home).path)) as database:
        rows = database.execute("SELECT * FROM tracking").fetchall()
    return {json.loads(name).rpartition("/")[2]: events for name, events in rows}


def test_only_a_log_that_changed_is_read_again_and_its_cursor_moves(home):
    script = pruned()
    store(home, "a", script)
    store(home, "b", Script())
    assert audit(home) == ([("a", "prune")], ["a", "b"])
    assert audit(home) == ([("a", "prune")], [])
    assert cursors(home) == {"a": 14, "b": 0}
    store(home, "a", failed_compaction(script))
    assert audit(home) == ([("a", "prune"), ("a", "compact")], ["a"])
    assert cursors(home) == {"a": 16, "b": 0}


def test_a_truncated_log_loses_its_operations_and_its_cursor_goes_back(home):
    script = pruned()
    store(home, "a", script)
    audit(home)
    store(home, "a", Script(script.rows[:12]))
    assert audit(home) == ([], ["a"])
    assert audit(home) == ([], [])
    assert cursors(home) == {"a": 12}


def test_a_log_replaced_by_one_of_the_same_size_and_date_is_noticed(home, tmp_path):
    log = store(home, "a", compacted(tool="read"))
    audit(home)
    before, other = log.stat(), store(tmp_path, "a", compacted(tool="grep"))
    os.utime(other, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert other.replace(log).stat().st_size == before.st_size
    assert [entry.tools for entry in audit_sessions(home=home).operations] == [{"grep": 1}]
    assert audit(home)[1] == []


def test_a_deleted_log_is_forgotten(home):
    log = store(home, "a", pruned())
    audit(home)
    shutil.rmtree(log.parent)
    assert audit(home) == ([], [])
    assert cursors(home) == {}


def test_a_log_that_became_unreadable_is_not_answered_from_the_index(home):
    log = store(home, "a", pruned())
    audit(home)
    log.write_bytes(b"")
    assert audit(home) == ([], ["a"])


def other_tables(path):
    with closing(sqlite3.connect(path)) as database:
        database.executescript("DROP TABLE logs; CREATE TABLE logs (other)")


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda path: shutil.rmtree(path.parent), id="lost"),
        pytest.param(lambda path: path.write_bytes(b"junk" * 5000), id="junk"),
        pytest.param(lambda path: path.write_bytes(path.read_bytes()[:5000]), id="cut"),
        pytest.param(
            lambda path: path.write_bytes(path.read_bytes().replace(b"prune", b"shake")), id="altered"
        ),
        other_tables,
    ],
)
def test_a_lost_or_damaged_index_is_rebuilt(home, damage):
    store(home, "a", pruned())
    audit(home)
    damage(index_of(home).path)
    assert audit(home) == ([("a", "prune")], ["a"])
    assert audit(home) == ([("a", "prune")], [])


def test_the_audit_answers_when_the_cache_cannot_be_written(home, cache):
    cache.write_text("a file in the folder's place")
    store(home, "a", pruned())
    assert audit(home) == audit(home) == ([("a", "prune")], ["a"])


def test_a_locked_index_is_left_alone(home, monkeypatch):
    monkeypatch.setattr("eventsourcing.sqlite.SQLITE3_DEFAULT_LOCK_TIMEOUT", 0.01)
    store(home, "a", pruned())
    audit(home)
    store(home, "b", pruned())
    with closing(sqlite3.connect(index_of(home).path)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert audit(home) == ([("a", "prune"), ("b", "prune")], ["b"])
    assert audit(home)[1] == ["b"]


def test_each_home_and_each_version_has_an_index_of_its_own(home, tmp_path, monkeypatch):
    store(home, "a", pruned())
    audit(home)
    assert audit(tmp_path / "another") == ([], [])
    assert audit(home)[1] == []
    monkeypatch.setattr(file, "VERSION", file.VERSION + 1)
    assert audit(home)[1] == ["a"]


@pytest.mark.skipif(sys.platform != "linux", reason="the folder and the modes are Linux's")
def test_the_index_is_private_and_in_the_users_cache_folder(home, tmp_path, monkeypatch):
    monkeypatch.delenv(CACHE_VARIABLE)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "xdg"))
    audit(home)
    [index] = (tmp_path / "xdg" / "dsh-ebb").iterdir()
    assert (index.parent.stat().st_mode & 0o777, index.stat().st_mode & 0o777) == (0o700, 0o600)


def test_a_slower_audit_does_not_undo_a_newer_one(home):
    script = pruned()
    log = store(home, "a", script)
    earlier = Reading(log, stamp_of(log), audit_sessions(log).operations, len(script.rows))
    store(home, "a", failed_compaction(script))
    audit(home)
    index_of(home).save([earlier])
    assert audit(home) == ([("a", "prune"), ("a", "compact")], [])


def test_several_processes_may_build_the_index_at_once(home):
    for number in range(220):
        store(home, f"s{number}", pruned())
    line = [sys.executable, "-m", "dsh_ebb.cli", "audit", "--json", "--home", home]
    writers = [subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) for _ in range(4)]
    [answer] = {writer.communicate()[0] for writer in writers}
    assert len(json.loads(answer)["operations"]) == 220
    assert audit(home)[1] == []


def test_a_repeat_audit_loads_no_parser(home):
    store(home, "a", pruned())
    audit(home)
    line = [sys.executable, "-X", "importtime", "-m", "dsh_ebb.cli", "audit", "--home", home]
    imports = subprocess.run(line, capture_output=True, check=True).stderr
    assert b"index.operations" in imports
    assert b"dsh_ebb.domain.base.frozen" not in imports
