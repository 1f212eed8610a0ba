"""What people type after `/shake`, or for a setting: it is understood or refused, and never a bug report."""

import json
from functools import cache

from hypothesis import given
from hypothesis import strategies as st

from dsh_ebb.domain.settings import Settings
from dsh_ebb.domain.settings.config import Config
from dsh_ebb.engine.service import Engine
from tests.proof.agent import Agent
from tests.proof.effort import examples
from tests.proof.hostlog import HostLog
from tests.proof.inputs import texts
from tests.proof.moves import CONFIG, FACTS, WORK, grown
from tests.proof.shim import Shim

fuzz = examples(150, 10_000)
languages = st.sampled_from(["en", "zh"])
VERBS = ["deep", "preview", "cancel", "status", "undo", "restore", "pin", "unpin", "PIN", ""]
TURNS = ["T1", "t5", "T6", "7", "T0", "T99", "T²", "T٣", "Ｔ５", "T-1", "T1-T3", "T" + "9" * 5000, "9" * 5000]
OF_NUMBERS = [*"0189.,_' -+e%kKm万。’５％²٣", "000", "e99", "1e999", "nan", "inf", "9" * 30]
OF_WORDS = ["true", "OFF", "是", "lean", "zh-CN", "workspace", "read", "[", "]", '"', "“", "、"]


@cache
def shaken():
    log, shim = HostLog(grown(4)), Shim(CONFIG, FACTS)
    agent = Agent(shim, window=100_000)
    agent.prompt(log, "Work.", [WORK["awkward"], WORK["image"]])
    agent.command(log, "deep")
    agent.prompt(log, "More.", [WORK["big"], WORK["code"]])
    return log, shim


targets = st.deferred(lambda: st.sampled_from(sorted(shaken()[0].oracle.removed))) | st.sampled_from(TURNS)
verbs = st.sampled_from(VERBS)
lines = st.tuples(verbs, targets, st.sampled_from(["", "preview"])) | st.lists(
    verbs | targets | texts, max_size=4
)


@fuzz
@given(lines.map(" ".join), languages)
def test_any_input_to_shake_gets_an_answer_and_only_a_success_writes(line, language):
    log, shim = shaken()
    reply = shim.ask(log, op="command", name="shake", input=line, idle=True, language=language)
    assert 0 < len(reply["text"]) < 20_000
    assert shim.ask(log, op="command", name="shake", input=line, idle=True).get("error") == reply.get("error")
    if reply.get("error") or "preview" in line.lower().split():
        assert "writes" not in reply


def joined(pieces):
    return st.lists(st.sampled_from(pieces), max_size=5).map("".join)


def check(**request):
    return Engine().handle({"op": "check", "id": 1, **request})["verdict"]


@examples(300, 20_000)
@given(
    st.sampled_from(sorted(Config.parse(Settings().to_json()).values)),
    joined(OF_NUMBERS) | joined(OF_WORDS) | texts,
    languages,
)
def test_a_typed_value_is_refused_or_saved_in_a_form_that_means_the_same(name, typed, language):
    verdict = check(edits={name: typed}, language=language)
    json.dumps(verdict, allow_nan=False)  # Node would refuse the whole line.
    if not verdict["faults"]:
        again = check(edits={name: verdict["values"].get(name)})
        assert (again["faults"], again["values"]) == ({}, verdict["values"])


@fuzz
@given(st.integers(0, 10**6), st.sampled_from([",", ".", " ", "_", "'", ""]))
def test_a_count_means_itself_however_its_thousands_are_marked(count, mark):
    verdict = check(edits={"protectedTokens": f"{count:,}".replace(",", mark)})
    assert verdict["values"]["protectedTokens"] == count
