"""One family of sessions, written by the plugin in the real host."""

import shutil
from itertools import pairwise

import pytest

from dsh_ebb import audit_sessions, open_session, sdk_patch
from dsh_ebb.domain.settings import Settings
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.services.report import gather
from tests.testbed import Call, Host, Reply, ScriptedModel, emit, filler
from tests.testbed.summariser import compress_call


@pytest.fixture(scope="module")
def family(tmp_path_factory):
    home = tmp_path_factory.mktemp("family")
    with ScriptedModel() as model, Host(home, model, patches=[sdk_patch(folder=home / "plugin")]) as host:

        def work(session, turns):
            for turn in range(turns):
                model.queue(Reply(reasoning=filler(3000), calls=[emit(12_000, turn)]), Reply("Done."))
                host.prompt(session, "Work.")

        work("parent", 5)
        host.command("parent", "/shake")
        host.fork("parent", "early")
        work("parent", 3)
        model.queue(
            Reply(calls=[Call("context_map")]),
            lambda request: Reply(calls=[compress_call(request.last_result, {"l0": "All went well."})]),
        )
        host.prompt("parent", "Tidy up.")
        work("parent", 3)
        host.command("parent", "/shake deep")
        host.fork("parent", "late")
        host.fork("late", "grandchild")
        host.command("late", "/shake")
        host.command("late", "/shake cancel")
        for session in ("parent", "early", "late", "grandchild"):
            host.reopen(session)
    return home


@pytest.fixture
def home(home, family):
    shutil.copytree(family / "sessions", home / "sessions")
    return home


def listed(home, session=None, **filters):
    found = audit_sessions(session, home=home, **filters)
    return [(entry.session, entry.kind, entry.status, entry.inherited) for entry in found.operations]


def test_the_audit_agrees_with_a_full_replay(home):
    replayed = [done.to_json() for done in open_session("late", home=home).operations]
    audited = [
        entry.to_json() | {"time": entry.time_ms, "endedTime": entry.ended_ms}
        for entry in audit_sessions("late", home=home).operations
    ]
    assert {"shake", "deep-shake", "compress", "fold"} == {entry["kind"] for entry in audited}
    assert audited == replayed


def test_what_forks_share_counts_once(home):
    own = [(*what, False) for *what, _ in listed(home, "parent")]
    assert listed(home) == [*own, ("late", "shake", "cancelled", False)]


def test_a_parents_pending_shake_is_not_pending_in_its_forks(home):
    assert listed(home, status="pending") == [("parent", "deep-shake", "scheduled", False)]
    assert listed(home, "late", status="pending") == []
    assert listed(home, "early") == [("early", "shake", "inherited", True)]


def test_one_session_shows_and_marks_what_it_inherited(home, run):
    *inherited, own = listed(home, "late")
    assert len(inherited) == len(listed(home, "parent"))
    assert all(entry[-1] for entry in inherited)
    assert own == ("late", "shake", "cancelled", False)
    assert "completed (inherited)" in run("audit", "late").out


def test_the_fullest_copy_stands_in_for_a_parent_that_is_gone(home):
    before = audit_sessions(home=home)
    shutil.rmtree(open_session("parent", home=home).path.parent)
    after = audit_sessions(home=home)
    assert sorted(entry.id for entry in after.operations) == sorted(entry.id for entry in before.operations)
    assert after.tokens_freed == before.tokens_freed > 0
    assert after.pending == []


def test_a_copy_stands_in_for_a_parent_that_is_filtered_out(home):
    fork = open_session("late", home=home).path
    header, rest = fork.read_bytes().split(b"\n", 1)
    fork.write_bytes(header.replace(b'"cwd":"', b'"cwd":"/moved') + b"\n" + rest)
    workspace = LogFile(fork).header.cwd
    assert sorted(listed(home, workspace=workspace)) == sorted(listed(home, "late"))


def test_the_timeline_ends_at_the_hosts_figure_and_falls_by_what_was_freed(home):
    session = open_session("parent", home=home)
    samples = gather(LogFile(session.path), Settings(), with_text=False).timeline.samples
    assert samples[-1].total == session.map().usage.used
    assert min(min(sample.tokens) for sample in samples) == 0
    shake = session.operations[0]
    before, after = next(pair for pair in pairwise(samples) if pair[0].requests == pair[1].requests)
    prompt = 10  # "Work." is logged after the shake and before the request.
    assert before.total - after.total == shake.tokens_freed - prompt
