"""Properties of what a shake selects, over generated conversations."""

from hypothesis import given
from hypothesis import strategies as st

from dsh_ebb.domain.pressure import relief
from dsh_ebb.domain.pressure.host import HostFacts
from dsh_ebb.domain.settings import Settings
from dsh_ebb.domain.settings.config import Config
from dsh_ebb.domain.shake import selection
from dsh_ebb.domain.shake.plans import Mode, Policy
from dsh_ebb.infra.replay import Replay
from dsh_ebb.services.session import OpenSession
from tests.proof.effort import examples
from tests.support.script import IMAGE, Script, Use, text
from tests.testbed import filler

lengths = st.sampled_from([0, 5, 300, 2000, 4100, 9000, 30_000])
words = lengths.map(filler)
answers = words | words.map(lambda code: f"Here:\n```\n{code}\n```")
uses = st.builds(
    Use,
    output=words | words.map(lambda output: [text(output), IMAGE]),
    tool=st.sampled_from(["read", "read", "bash", "skill", "todo_write", "ask_user_question", "shake_read"]),
    arguments=st.sampled_from([{}, {"path": "a/" * 60}]),
    error=st.sampled_from([False, False, True]),
)
crowds = uses.map(lambda use: [use, *[Use("", "x", {"path": "a/" * 30})] * 40])
steps = st.fixed_dictionaries({"uses": st.lists(uses, max_size=6) | crowds, "say": answers, "think": words})
conversations = st.lists(st.lists(steps, max_size=4), min_size=1, max_size=4)
settings = st.fixed_dictionaries(
    {
        "protectedTokens": st.sampled_from([0, 500, 4000]),
        "toolTextMinTokens": st.sampled_from([0, 1000]),
        "assistantBlockMinTokens": st.sampled_from([0, 400]),
    }
).map(Settings.model_validate)


def script_of(conversation):
    script = Script()
    for turn in conversation:
        script.turn("Go.", *turn)
    return script


@examples(150, 5000)
@given(conversations, settings)
def test_deep_frees_at_least_what_plain_does(conversation, settings):
    surface = Replay(script_of(conversation).rows).state.surface
    plain, deep = (selection.plan(surface, mode, Policy.of(settings)) for mode in (Mode.PLAIN, Mode.DEEP))
    assert deep.freed >= plain.freed


@examples(150, 5000)
@given(conversations, st.lists(uses, min_size=1, max_size=12), settings, st.integers(4000, 80_000))
def test_no_automatic_run_takes_an_unseen_result_that_fits(conversation, newest, settings, budget):
    replay = Replay(script_of(conversation).begin("Last.").step(newest).rows)
    surface, replay.state.meter.window = replay.state.surface, budget
    unseen = set(list(surface)[-len(newest) :])

    plan = relief.at_line(OpenSession(replay, Config(settings), HostFacts()).next_step())
    taken = [cut for cut in (plan.cuts if plan else []) if not unseen.isdisjoint(cut.span)]
    if taken:
        left_with_them = surface.tokens - plan.freed + sum(cut.freed for cut in taken)
        assert left_with_them > budget
