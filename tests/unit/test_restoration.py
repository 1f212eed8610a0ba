"""Undo, restore and pins where the host prunes, the window shrinks or the log is altered."""

import json

import pytest

from dsh_ebb import open_session
from dsh_ebb.domain.conversation.refs import REF
from dsh_ebb.domain.settings.config import Config
from dsh_ebb.domain.shake import selection
from dsh_ebb.domain.shake.plans import Mode, Policy
from tests.proof.agent import Agent
from tests.proof.hostlog import HostLog
from tests.proof.moves import CONFIG, FACTS, WORK
from tests.proof.oracle import words_of
from tests.proof.shim import Shim
from tests.support.script import ROUTE
from tests.testbed.logs import write_log


class Story:
    def __init__(self, *work, **config):
        self.shim, self.log = Shim(CONFIG | config, FACTS), HostLog()
        self.agent = Agent(self.shim, window=12_000)
        self.agent.prompt(self.log, "Begin.", [WORK[name] for name in work])

    def run(self, line):
        reply = self.agent.command(self.log, line)
        assert not reply.get("error"), reply["text"]
        self.agent.prompt(self.log, "Go on.")

    @property
    def results(self):
        return [message for message in self.log.oracle.visible if message["role"] == "tool"]

    @property
    def replay(self):
        return self.shim.replay_of(self.log)


def test_an_undo_gives_a_result_as_dsh_had_pruned_it_and_a_restore_gives_all_of_it():
    story = Story("image", toolTextMinTokens=10)
    logged = story.results
    story.log.add("turn/start", {"turn": 2})
    story.log.prune()
    story.log.end_turn("completed")
    pruned = story.results
    story.run("")
    [ref] = REF.findall(words_of(story.results[0]))
    story.run("undo")
    assert story.results == pruned != logged
    story.run(f"restore {ref}")
    assert story.results == logged


def test_an_undo_that_no_longer_fits_when_its_turn_comes_fails_and_changes_nothing():
    story = Story("big", "big", "big")
    story.run("")
    shaken = story.results
    story.agent.command(story.log, "undo")
    story.log.add("request/context", ROUTE | {"contextWindow": 1500})
    story.agent.prompt(story.log, "Go on.")
    assert story.results == shaken
    assert "no longer fitted" in story.agent.command(story.log, "status")["text"]


def test_an_undo_is_refused_if_dsh_would_compact_at_once():
    story = Story("big", "big", "big")
    story.run("")
    story.shim.facts = {"compaction": {"headroomTokens": 10_600, "retainTokens": 0}}
    assert "room for 1,200" in story.agent.command(story.log, "undo")["text"]


@pytest.mark.parametrize("mode", Mode)
@pytest.mark.parametrize("shake", ["", "deep"])
def test_only_a_policy_that_spares_restored_text_leaves_it(shake, mode):
    story = Story("big", "code")
    story.run(shake)
    story.run("undo")
    surface, policy = story.replay.state.surface, Policy.of(Config.parse(CONFIG).settings)
    restored = {node for node in surface if node.is_restored}

    def taken(policy):
        return restored & {node for cut in selection.plan(surface, mode, policy).cuts for node in cut.span}

    assert taken(policy) == restored != set()
    assert taken(policy.model_copy(update={"spares_restored": True})) == set()


@pytest.mark.parametrize(
    ("kind", "old", "new", "problem"),
    [
        ("user/message", "Like this:", "Like that:", "does not hold the original text"),
        ("plugin:dsh-ebb/restore-scheduled", '"checksum": "', '"checksum": "0', "fails the checksum"),
        ("plugin:dsh-ebb/pinned", '"T1"', '"T99"', "matches the pin T99"),
    ],
)
def test_verify_notices_an_altered_restore_or_pin(tmp_path, kind, old, new, problem):
    story = Story("code")
    for line in ("", "undo", "pin T1"):
        story.run(line)

    def problems(rows):
        log = write_log(tmp_path, "s", rows, cwd="/workspace")
        return [finding.problem for finding in open_session(log).verify().findings]

    rows = story.log.rows
    assert problems(rows) == []
    altered = [json.loads(json.dumps(row).replace(old, new)) if row["type"] == kind else row for row in rows]
    assert any(problem in found for found in problems(altered))
