"""The index of texts, while logs and other indexers change things under it."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest
from eventsourcing.sqlite import SQLiteCursor

from dsh_ebb import EbbWarning, search_sessions
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.infra.index import following
from dsh_ebb.infra.index.file import IndexFile
from dsh_ebb.infra.index.texts import TextStore
from dsh_ebb.services.all_sessions import Standing
from tests.audit.logs import SECRET, store
from tests.audit.test_search_all import found, indexed_bytes
from tests.support.script import Script
from tests.support.stories import turns

OLDER = Path(__file__).parents[1] / "older" / "logs"


@pytest.mark.parametrize(
    ("said", "query"),
    [
        ("出现TypeError错误", "typeerror"),
        ("call getElementById2 here", "getelementbyid2"),
        ("a TYPEERROR again", "a TypeError"),
    ],
)
def test_an_identifier_is_found_in_any_case_whatever_stands_beside_it(home, said, query):
    store(home, "s", Script().turn(said))
    assert [hit.match for hit in search_sessions(query, home=home).hits] == ["literal"]


def test_a_long_quotation_is_found_across_chunks(home):
    words = [f"w{number}" for number in range(600)]
    store(home, "s", Script().turn(" ".join(words)))
    assert search_sessions(" ".join(words[200:380]), home=home).hits[0].match == "literal"


def test_a_search_that_another_indexer_overtakes_still_covers_the_whole_log(home, monkeypatch):
    store(home, "s", turns(30, size=10))
    monkeypatch.setattr(following, "_EVENTS_PER_COMMIT", 50)
    add = TextStore.add

    def add_after_another(text_store, key, session, texts, start, end):
        monkeypatch.setattr(TextStore, "add", add)
        add(text_store, key, session, texts, start, end)
        return add(text_store, key, session, [], start, end)

    monkeypatch.setattr(TextStore, "add", add_after_another)
    hits = search_sessions("is done", home=home, limit=50).hits
    assert sorted(hit.turn for hit in hits) == list(range(1, 31))


def test_searches_that_begin_together_on_a_new_index_each_find_everything(home, cache):
    for number in range(6):
        store(home, f"s{number}", Script().turn("Hello."))
    together = Barrier(3)

    def search(_):
        together.wait()
        return len(found(home, "Hello"))

    with ThreadPoolExecutor(together.parties) as pool:
        for _ in range(15):
            assert list(pool.map(search, range(together.parties))) == [6] * together.parties
            shutil.rmtree(cache)


def before_indexing(change):
    """As `progress`, it runs once the logs have been identified."""
    return lambda logs: (change(), logs)[1]


def test_text_that_is_edited_out_in_the_middle_of_a_run_is_forgotten(home, cache):
    script = Script().turn(SECRET)
    store(home, "s", script)
    assert found(home, SECRET)
    log = store(home, "s", script.turn("More."))
    edit = before_indexing(lambda: log.write_text(log.read_text().replace(SECRET, "x")))
    assert found(home, SECRET, progress=edit) == found(home, SECRET) == []
    assert SECRET.encode() not in indexed_bytes(cache)


def test_a_log_that_vanishes_in_the_middle_of_a_run_is_passed_over(home):
    log, _ = (store(home, name, Script().turn("Hello.")) for name in ("gone", "kept"))
    with pytest.warns(EbbWarning, match="skipped a log"):
        assert found(home, "Hello", progress=before_indexing(log.unlink)) == [("kept", "user")]


def test_many_edited_logs_are_forgotten_at_once_since_that_rewrites_the_index(home, monkeypatch):
    statements, execute = [], SQLiteCursor.execute
    monkeypatch.setattr(
        SQLiteCursor, "execute", lambda *given: (statements.append(given[1]), execute(*given))[1]
    )
    for word in ("before", "after"):
        for name in "abc":
            store(home, name, Script().turn(word))
        assert len(found(home, word)) == 3
    assert sum("optimize" in statement for statement in statements) == 1


def test_a_log_of_an_older_format_is_not_indexed_again_for_being_touched(home, monkeypatch):
    (folder := home / "sessions" / "project" / "talk").mkdir(parents=True)
    log = shutil.copy(OLDER / "v0" / "talk.jsonl", folder / "session.jsonl")
    before = found(home, "the")
    os.utime(log)
    monkeypatch.delattr(TextStore, "_drop_unless_held")
    assert found(home, "the") == before != []


def test_a_moved_home_leaves_no_index_behind(home, cache, tmp_path):
    store(tmp_path / "stays", "s", Script().turn("Hello."))
    log = store(home, "s", Script().turn(SECRET))
    assert found(tmp_path / "stays", "Hello")
    assert found(home, SECRET)
    shutil.rmtree(log.parent)
    assert found(home.rename(tmp_path / "moved"), SECRET) == []
    assert SECRET.encode() not in indexed_bytes(cache)
    assert len(list(cache.iterdir())) == 2


def test_a_log_whose_workspace_was_unreadable_is_news_when_it_changes(home):
    store(home, "s", Script()).write_text("")
    assert found(home, "Hello", workspace="/projects/a") == []
    store(home, "s", Script().turn("Hello."))

    def is_behind(recorder):
        return Standing(TextStore(recorder), Home(home), lambda s: s.workspace == "/projects/a").is_behind

    assert IndexFile(Home(home)).use(is_behind)


def test_an_absurd_time_does_not_stop_the_search_of_every_session(home):
    log = store(home, "s", Script().turn("Hello."))
    log.write_text(log.read_text().replace("1800000000", "18000000001800000000"))
    assert search_sessions("Hello", home=home).hits[0].time.startswith("9999")
