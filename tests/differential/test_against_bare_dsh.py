"""For the same user actions, the model and the program get from DSH with the plugin what they get without."""

from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import pytest

from dsh_ebb import sdk_patch
from tests.differential.player import Player
from tests.differential.sequences import sequence
from tests.proof.effort import size
from tests.support.lab import FAULTS
from tests.testbed import Host, ScriptedModel, plugin_row

INTERRUPT = plugin_row("interrupt", Path(__file__).with_name("interrupt.mjs"))
EAGER = {"triggerPct": 0.2, "keepTurns": 1, "protectedTokens": 2000, "notice": {"growthTokens": 1000}}
SEQUENCES = size(8, 500)


@pytest.fixture
def open_host(tmp_path):
    with ExitStack() as exits:

        def open_one(name, *patches):
            model = exits.enter_context(ScriptedModel(keep=1))
            options = {"patches": [FAULTS, INTERRUPT, *patches], "window": 128_000, "upload_log": False}
            return exits.enter_context(Host(tmp_path / name, model, "sdk", **options))

        yield open_one


@pytest.mark.parametrize("wake", [False, True], ids=["a program with auto", "a chat with wake-ups"])
def test_the_plugin_changes_no_prompt_no_newest_result_and_no_response(open_host, tmp_path, wake):
    patch = sdk_patch(EAGER | {"auto": not wake}, wake=wake, folder=tmp_path / "shim")
    bare_host, our_host, records = open_host("bare"), open_host("ours", patch), Counter()
    for seed in range(wake, 2 * SEQUENCES, 2):
        actions = sequence(seed)
        bare = Player(bare_host, f"s{seed}", has_plugin=False).play(actions)
        ours = Player(our_host, f"s{seed}", has_plugin=True).play(actions)

        case = f"seed {seed}: {actions}"
        assert ours.prompts == bare.prompts, case
        assert ours.doubled == set(), case
        assert ours.missed <= bare.missed, case
        assert ours.strays == bare.strays, case
        assert wake or ours.responses == bare.responses, case
        records += ours.records
    assert records["shake-completed"]
    assert records["reminder"]
    print(f"{SEQUENCES} sequences; our records: {dict(records)}")
