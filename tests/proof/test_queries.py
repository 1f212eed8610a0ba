"""Through the index of all sessions, any query gives hits or a refusal, and no quotation is missed."""

import json
import re
from itertools import count
from shutil import rmtree

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from dsh_ebb import RefusedError, search_sessions
from dsh_ebb.infra.index.file import IndexFile
from tests.proof.effort import examples
from tests.proof.inputs import texts
from tests.proof.moves import AWKWARD
from tests.support.script import Script, Use
from tests.testbed.logs import write_log

SYNTAX = ['"', "'", "*", "^", "(", ")", "{", "}", ":", "+", "-", "_", "%", "§", "\\", "[", "?", "$", "|", "…"]
KEYWORDS = ["AND", "OR", "NOT", "NEAR(", "said:", "rank"]
WORDS = [
    "tide",
    "Tides",
    "TypeError",
    "parseHTTPConfig2",
    "utf8",
    "src/app.py",
    "École",
    "ΣΟΦΙΑ",
    "潮水",
    "，",
]
FILTERS = ["user", "call", "read", "failed", "T1", "2", "-", "..", ",", " ", "/projects/a/"]


def joined(pieces, most):
    return st.lists(pieces, min_size=1, max_size=most).map("".join)


words = joined(st.sampled_from(WORDS) | st.sampled_from(SYNTAX + KEYWORDS) | texts, 3)
queries = st.lists(words, min_size=1, max_size=4).map(" ".join)
filters = st.just("") | joined(st.sampled_from(FILTERS), 3) | texts
counts = st.integers(-1, 3) | st.sampled_from([2**63, 10**30])
workspaces = st.sampled_from([None, "/projects/a"])


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("queries")
    said = " ".join(WORDS + SYNTAX + KEYWORDS)
    for name in "ab":
        script = Script().turn(said, Use(AWKWARD, arguments={"file_path": AWKWARD}), Use(said, error=True))
        write_log(home, name, script.rows, cwd=f"/projects/{name}")
    write_log(home, "empty", [], cwd="/projects/a")
    return home


@pytest.fixture(scope="module", autouse=True)
def _an_error_of_sqlite_shows():
    """It would otherwise pass for damage, and the index would be built again."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(IndexFile, "use", IndexFile._run)
        yield


@examples(200, 10_000)
@given(queries, st.booleans(), filters, filters, st.none() | counts, st.just(0) | counts, workspaces)
@example("tide", False, "", "", 2**63, 2**63, None)
@example("_ tide", False, "", "", None, 0, "/projects/a")
def test_any_query_gets_hits_or_a_refusal(home, query, regex, source, turns, limit, skip, workspace):
    for narrowing in ({}, {"regex": regex, "source": source, "turns": turns, "limit": limit, "skip": skip}):
        try:
            found = search_sessions(query, home=home, workspace=workspace, **narrowing)
        except RefusedError:
            assert narrowing or not query.strip()
        else:
            assert {hit.session for hit in found.hits} <= ({"a"} if workspace else {"a", "b"})
            assert found.hits or found.hint


@pytest.fixture(scope="module")
def new_homes(tmp_path_factory):
    """Each is deleted after use, since a new index looks at the index of every home that still exists."""
    folder = tmp_path_factory.mktemp("quotations")

    def homes():
        for number in count():
            yield (home := folder / str(number))
            rmtree(home)

    return homes()


def in_other_case(text):
    return re.sub("[A-Za-z]", lambda letter: letter[0].swapcase(), text)


@examples(40, 3000)
@given(st.lists(words, min_size=1, max_size=12), st.randoms(use_true_random=True), workspaces)
def test_whole_words_from_one_line_are_found_as_written_and_in_any_case(
    new_homes, vocabulary, random, workspace
):
    # Long enough to be cut into chunks. The numbers keep a quotation from standing in several of them.
    said = " ".join(f"{random.choice(vocabulary)}{random.choice(['', f' {n}'])}" for n in range(400))
    said, home = json.loads(json.dumps(said)), next(new_homes)  # JSON joins the halves of a pair.
    write_log(home, "s", Script().turn(f"Note: {said}").rows, cwd="/projects/a")
    for line in random.choices(said.split("\n"), k=6):
        run = line.split(" ")
        start = random.randrange(len(run))
        quotation = " ".join(run[start : start + random.choice([1, 2, 5, 80])])
        if quotation.strip() and len(quotation) <= 1000:
            query = random.choice([str, in_other_case])(quotation)
            hits = search_sessions(query, home=home, workspace=workspace, source="user").hits
            assert [hit.match for hit in hits] == ["literal"], query
