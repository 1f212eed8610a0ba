"""One search of every session, and the index behind it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import zstandard

from dsh_ebb import EbbError, EbbWarning, audit_sessions, open_session, search_sessions
from dsh_ebb.infra.dsh.from_rows import RowReader
from dsh_ebb.infra.index import following
from tests.audit.logs import SECRET, compacted, store
from tests.support.script import Script, Use
from tests.support.stories import turns
from tests.testbed import filler
from tests.testbed.logs import write_log

ERROR = "src/config.js(4,1): TypeError TS2307: Cannot find module 'parseConfigFile'"


def story():
    build = Use(f"{filler(5000)}\n{ERROR}\n[exit code: 2]", "bash", {"command": "npm run build"})
    step = {"uses": [build], "think": "The caches may be stale."}
    return Script().turn("为什么构建失败了？", step, answer="路径别名配置错误 => fixed.")


def found(home, query, **options):
    return [(hit.session, hit.kind) for hit in search_sessions(query, home=home, **options).hits]


def indexed_bytes(cache):
    return b"".join(file.read_bytes() for file in cache.iterdir())


@pytest.mark.parametrize(
    ("query", "match", "kind"),
    [
        ("cannot FIND module", "literal", "result of bash"),
        ("typeerror ts2307", "literal", "result of bash"),
        ("parseConfigFi", "literal", "result of bash"),
        ("npm run build", "literal", "call bash"),
        ("TS2307 config.js", "words", "result of bash"),
        ("stale cache", "words", "reasoning"),
        ("构建", "literal", "user"),
        ("别名的配置", "words", "assistant"),
        ("=>", "literal", "assistant"),
        ('"stale" OR (NEAR* ^', "words", "reasoning"),
    ],
)
def test_all_that_was_said_is_found_as_in_one_session_and_reads_back(home, query, match, kind):
    store(home, "other", turns(3))
    log = store(home, "s", story(), compressed=True)
    hit = search_sessions(query, home=home).hits[0]
    assert (hit.session, hit.match, hit.kind, hit.turn) == ("s", match, kind, 1)
    assert hit.passages[0].text.strip("…") in open_session(log).read(hit.ref)


def test_a_phrase_is_found_wherever_a_long_line_is_cut(home):
    words = [f"w{number}" for number in range(600)]
    store(home, "s", Script().turn(" ".join(words)))
    for start in range(230, 290, 3):
        assert search_sessions(" ".join(words[start : start + 5]), home=home).hits[0].match == "literal"


def test_filters_a_regex_and_paging_work_across_sessions(home):
    for number in range(3):
        store(home, f"s{number}", story(), at=f"2027-01-0{number + 1}T00:00Z")
    assert [session for session, _ in found(home, r"TS\d+", regex=True)] == ["s2", "s1", "s0"]
    assert found(home, "TS2307", limit=1, skip=1) == [("s1", "result of bash")]
    assert {kind for _, kind in found(home, "build", source="call")} == {"call bash"}
    assert found(home, "TS2307", turns="T2-") == []


def test_text_that_forks_share_counts_once_and_outlives_its_first_holder(home):
    script = story()
    parent = store(home, "parent", script)
    script.add("session/end-seed", {"inherited": True})
    write_log(home, "fork", script.turn("Only in the fork.").rows, cwd="/projects/a", header={"createdAt": 5})
    assert found(home, "TS2307") == found(home, "TS2307 config.js") == [("parent", "result of bash")]
    shutil.rmtree(parent.parent)
    assert found(home, "TS2307") == [("fork", "result of bash")]


def test_a_workspace_goes_by_the_header_and_indexes_no_other(home, cache):
    store(home, "inside", story(), cwd="/projects/a/b")
    store(home, "same-folder-name", Script().turn(f"TS2307 {SECRET}"), cwd="/projects/a-b")
    assert found(home, "TS2307", workspace="/projects/a") == [("inside", "result of bash")]
    assert SECRET.encode() not in indexed_bytes(cache)
    assert len(found(home, "TS2307")) == 2
    assert found(home, SECRET, workspace="/projects/a") == found(home, "TS2307", workspace="/nowhere") == []


def test_only_what_a_log_has_gained_is_read(home, monkeypatch):
    script, seqs, read = turns(5), [], RowReader.read
    store(home, "s", script, compressed=True)
    store(home, "other", story())
    search_sessions("Task", home=home)
    monkeypatch.setattr(
        RowReader, "read", lambda reader, row: (seqs.append(row["seq"]), read(reader, row))[1]
    )
    before = len(script.rows)
    with store(home, "s", Script(script.rows), compressed=True).open("ab") as log:
        script.begin("An open turn.").step(say="Halfway.")
        log.write(frame(script.rows[before:]))
        log.flush()
        assert search_sessions("Halfway", home=home).hits[0].turn == 6
        assert seqs == list(range(before, len(script.rows)))
        halfway = len(script.rows)
        log.write(frame(script.step(say="Finished.").end().rows[halfway:]))
    assert found(home, "Halfway") == found(home, "Finished") == [("s", "assistant")]
    assert min(seqs) == before


def frame(rows):
    return zstandard.compress("".join(f"{json.dumps(row)}\n" for row in rows).encode())


def test_an_interrupted_run_goes_on_where_it_stopped(home, monkeypatch):
    store(home, "s", turns(30))
    monkeypatch.setattr(following, "_EVENTS_PER_COMMIT", 50)
    seqs, read = [], RowReader.read

    def read_until_interrupted(reader, row):
        seqs.append(row["seq"])
        if len(seqs) == 200:
            raise KeyboardInterrupt
        return read(reader, row)

    monkeypatch.setattr(RowReader, "read", read_until_interrupted)
    with pytest.raises(KeyboardInterrupt):
        search_sessions("is done", home=home)
    assert sorted(hit.turn for hit in search_sessions("is done", home=home, limit=50).hits) == list(
        range(1, 31)
    )
    assert 140 < seqs[200] < 200


@pytest.mark.parametrize("notice", [lambda home: audit_sessions(home=home), lambda home: found(home, "x")])
def test_an_audit_stores_no_text_and_a_deleted_session_leaves_no_trace(home, cache, notice):
    log = store(home, "s", compacted())
    store(home, "other", story())
    audit_sessions(home=home)
    assert SECRET.encode() not in indexed_bytes(cache)
    store(home, "s", compacted(tool=SECRET))
    assert found(home, SECRET)
    assert SECRET.encode() in indexed_bytes(cache)
    shutil.rmtree(log.parent)
    notice(home)
    assert SECRET.encode() not in indexed_bytes(cache)
    assert (found(home, SECRET), len(found(home, "TS2307", source="bash"))) == ([], 1)


def test_text_that_was_edited_out_of_a_log_is_forgotten(home, cache):
    log = store(home, "s", Script().turn(SECRET).turn("More."))
    assert found(home, SECRET)
    log.write_text(log.read_text().replace(SECRET, "x" * len(SECRET)))
    assert (found(home, SECRET), len(found(home, "More"))) == ([], 1)
    assert SECRET.encode() not in indexed_bytes(cache)


@pytest.mark.parametrize("damage", [Path.unlink, lambda index: index.write_bytes(b"junk" * 9000)])
def test_the_index_can_be_deleted_or_damaged_at_any_time(home, cache, damage):
    store(home, "s", story())
    assert found(home, "TS2307")
    [index] = cache.iterdir()
    damage(index)
    assert found(home, "TS2307") == [("s", "result of bash")]


def test_faults_name_their_cause(home, cache):
    store(home, "junk", Script()).write_text("junk")
    with pytest.raises(EbbError, match="RE2 cannot run"):
        found(home, "(", regex=True)
    assert not cache.exists()
    for _ in range(2):
        with pytest.warns(EbbWarning, match="skipped a log.*junk"):
            assert found(home, "anything") == []
    shutil.rmtree(cache)
    cache.write_text("a file in the folder's place")
    with pytest.raises(EbbError, match="Cannot use the search index"):
        found(home, "anything")


def test_the_command_names_each_session_and_several_may_run_at_once(home, run):
    for number in range(30):
        store(home, f"s{number}", story())
    line = [
        sys.executable,
        "-m",
        "dsh_ebb.cli",
        "search",
        "--all",
        "TS2307",
        "--limit",
        "50",
        "--json",
        "--home",
        home,
    ]
    for search in [subprocess.Popen(line, stdout=subprocess.PIPE) for _ in range(3)]:
        assert len({hit["session"] for hit in json.loads(search.communicate()[0])["hits"]}) == 30
    assert "; session s" in run("search", "--workspace", "/projects", "Cannot", "find").out
    assert run("search", "TS2307").code == 2
