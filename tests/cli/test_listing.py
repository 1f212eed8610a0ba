import json
from random import Random

import pytest

from dsh_ebb import EbbWarning, audit_sessions, list_sessions, open_session
from tests.setup.profiles import write
from tests.support.script import Script
from tests.testbed import Host, ScriptedModel
from tests.testbed.logs import write_log


def titled(title):
    return {"type": "session/title", "data": {"title": title, "messageSeqs": [], "source": {"kind": "user"}}}


def long_stretch():
    """More than the end of a log that is searched, even when compressed."""
    random = Random(0)
    return [{"type": "step/start", "data": {"noise": random.randbytes(1000).hex()}} for _ in range(100)]


def store(home, rows, **options):
    numbered = [row | {"seq": seq, "time": 0} for seq, row in enumerate(rows)]
    return write_log(home, "s", numbered, cwd="/work", **options)


@pytest.mark.parametrize("compressed", [False, True])
def test_a_rename_near_the_end_of_a_log_shows(tmp_path, compressed):
    rows = [titled("Old"), *long_stretch(), titled("Newer"), titled("Newest"), *long_stretch()[:3]]
    log = store(tmp_path, rows, compressed=compressed)
    assert list_sessions(tmp_path)[0].title == "Newest"
    log.write_bytes(log.read_bytes()[:-9])
    assert list_sessions(tmp_path)[0].title == "Newest"


def test_an_earlier_rename_comes_from_the_cache_that_dsh_keeps(tmp_path):
    with ScriptedModel() as model, Host(tmp_path, model, "sdk") as host:
        host.store("s", Script().turn("Go.").rows)
        host.prompt("s", "Hello.")
        host.reopen("s")
        log = host.log_path("s")
    [entry] = list_sessions(tmp_path)
    cache = tmp_path / "storages" / "session_projcache" / "sessions" / "s.json"
    assert entry.title == json.loads(cache.read_bytes())["record"]["rows"]["title"]["val"]

    rows = [titled("Old"), *long_stretch(), titled(entry.title), *long_stretch()]
    rows = [row | {"seq": seq} for seq, row in enumerate(rows)]
    assert write_log(tmp_path, "s", rows, cwd=entry.workspace, compressed=True) == log
    assert list_sessions(tmp_path)[0].title == entry.title
    write_log(tmp_path, "s", rows, cwd=entry.workspace, compressed=True, header={"createdAt": 1})
    assert list_sessions(tmp_path)[0].title == "Old", "the cache is of another session with this id"


@pytest.mark.parametrize(
    ("header", "kind"),
    [({}, "root"), ({"isSeeded": True}, "fork"), ({"isSeeded": True, "origin": "subagent"}, "subagent")],
)
def test_a_fork_need_not_name_its_parent(tmp_path, header, kind):
    store(tmp_path, [], header=header)
    assert list_sessions(tmp_path)[0].kind == kind


def test_logs_that_a_database_has_superseded_are_read_with_a_warning(tmp_path):
    log = store(tmp_path, [])
    write(tmp_path / "sessions" / ".segments" / "sessions.sqlite", "")
    for read in (
        lambda: list_sessions(tmp_path),
        lambda: audit_sessions(home=tmp_path).sessions,
        lambda: open_session("s", home=tmp_path),
        lambda: open_session(log),
        lambda: open_session(log.parent),
    ):
        with pytest.warns(EbbWarning, match=r"sessions\.sqlite.*out of date"):
            assert read()
