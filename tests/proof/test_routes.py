"""Any JSON, sent to the routes of a real `dsh web`, gets an answer or a plain refusal, and harms no log."""

import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_ebb import open_session
from dsh_ebb.engine.web import LOOKS
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.setup.install import install
from tests.browser.web_app import configure, serve, store
from tests.proof.effort import examples
from tests.proof.inputs import damaged, texts, values
from tests.proof.judge import assert_all_reopen
from tests.proof.moves import CONFIG, grown
from tests.support.stories import turns
from tests.testbed import ScriptedModel

HANG_SECONDS = 60
NEVER_SAID = ("hit a bug", "engine is not", "TypeError", "is not a function", "Cannot read properties")
ANSWERS = {"check": {"faults", "error"}, "status": {"phase"}}
"""The other routes answer with `view` or `error`, but `language` with nothing."""


class Routes:
    def __init__(self, address, logs):
        self._address, self.logs = address, logs
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        self._opener.open(address, timeout=HANG_SECONDS).close()

    def post(self, route, body):
        """Any status but 200 raises."""
        url = urljoin(self._address, f"/api/dsh-ebb/{route}")
        with self._opener.open(url, json.dumps(body).encode(), HANG_SECONDS) as response:
            return json.load(response)

    def view(self, session, name, **asked):
        answer = self.post("look", {"session": session, "name": name, **asked})
        assert "error" not in answer, answer
        return answer["view"]


@pytest.fixture(scope="module")
def routes(tmp_path_factory, judge):
    home = Home(tmp_path_factory.mktemp("routes"))
    install(home, "web")
    configure(home, json.dumps(CONFIG | {"recall": "workspace"}))
    sessions = {"acted-on": grown(4), "stored": grown(4), "long": turns(150).rows, "empty": []}
    logs = {name: store(home.path, name, rows) for name, rows in sessions.items()}
    untouched = {log: log.read_bytes() for name, log in logs.items() if name != "acted-on"}
    with ScriptedModel() as model, serve(home.path, model, sessions=list(logs)) as address:
        yield Routes(address, logs)
    assert {log: log.read_bytes() for log in untouched} == untouched
    assert open_session(logs["acted-on"]).verify().ok
    assert_all_reopen(judge, [list(LogFile(logs["acted-on"]).rows())])


@pytest.fixture(scope="module")
def bodies(routes):
    """For each route, requests that the page could make."""
    rows = [row for name in ("inOrder", "largest", "removed") for row in routes.view("stored", name)["rows"]]
    links = [{"name": row["opens"]["look"], "target": row["opens"]["target"]} for row in rows if row["opens"]]
    drafts = [routes.view("stored", **link).get("draft") for link in links]
    offers = [row[kind]["input"] for row in rows for kind in ("pin", "shake") if row[kind]]
    inputs = [*offers, *(f"un{offer}" for offer in offers), "", "deep", "undo", "cancel", "status"]
    looked_at, acted_on = st.sampled_from(list(routes.logs)), st.just("acted-on")
    asked = {
        "session": looked_at,
        "name": st.sampled_from(list(LOOKS)),
        "target": st.sampled_from(["", *(link["target"] for link in links)]),
        "skip": st.sampled_from([0, 0, 30, 2**63]),
        "query": st.just("tide") | texts,
        "wholeWorkspace": st.booleans(),
    }
    edits = st.dictionaries(
        st.sampled_from(["auto", "keepTurns", "notice.enabled", "notice"]), texts | values
    )
    return {
        "look": st.fixed_dictionaries(asked) | with_fields(st.sampled_from(links), session=looked_at),
        "shake": st.fixed_dictionaries({"session": acted_on, "input": st.sampled_from(inputs)}),
        "correct": with_fields(st.sampled_from(list(filter(None, drafts))), session=acted_on),
        "estimate": st.fixed_dictionaries({"session": looked_at}),
        "check": st.fixed_dictionaries({"edits": edits}),
        "status": st.fixed_dictionaries({"retry": st.booleans()}),
        "language": st.just({}),
    }


def with_fields(bodies, **fields):
    return st.builds(dict.__or__, bodies, st.fixed_dictionaries(fields))


@pytest.mark.parametrize(
    ("route", "share"),
    [
        ("look", 50),
        ("correct", 10),
        ("shake", 20),
        ("estimate", 2),
        ("check", 10),
        ("status", 2),
        ("language", 2),
    ],
)
def test_any_body_gets_an_answer_or_a_refusal(routes, bodies, route, share):
    """`estimate` has a small share, since each request starts a process."""
    sound = with_fields(bodies[route], language=st.sampled_from(["en", "zh"]))
    names = st.sampled_from(
        ["session", "name", "input", "ref", "edits", "constructor", "__proto__", "op", "id"]
    )
    spoilt = sound.flatmap(damaged).filter(lambda body: isinstance(body, dict))

    @examples(4 * share, 150 * share)
    @given(sound | spoilt | st.builds(dict.__or__, sound, st.dictionaries(names, values, min_size=1)))
    def check(body):
        answer = routes.post(route, body)
        if route == "language":
            assert answer == {}
        else:
            assert len(answer.keys() & ANSWERS.get(route, {"view", "error"})) == 1
        assert answer.get("error", "none")
        assert not any(words in answer.get("error", "") for words in NEVER_SAID), answer

    check()


def test_pages_may_look_at_several_stored_sessions_at_once(routes):
    sessions = ["long", "stored", "empty"] * 8
    used = {name: open_session(routes.logs[name]).map().usage.used for name in set(sessions)}
    with ThreadPoolExecutor(4) as pages:
        seen = list(pages.map(lambda session: routes.view(session, "now")["used"], sessions))
    assert seen == [used[name] for name in sessions]
