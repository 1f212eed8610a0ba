"""A prompt that a crash left between the inbox and the conversation."""

from pathlib import Path

import pytest

from dsh_ebb.sdk import sdk_patch
from dsh_ebb.testbed import Host, Reply, ScriptedModel, emit, plugin_row

FAULTS = plugin_row("faults", Path(__file__).parents[1] / "support" / "faults.mjs")


@pytest.mark.parametrize("throws", [1, 2], ids=["one append", "the closing append too"])
def test_it_reaches_the_model_even_if_that_steps_shake_throws(tmp_path, throws):
    patches = [sdk_patch({"protectedTokens": 0}, folder=tmp_path / "shim"), FAULTS]
    with ScriptedModel() as model, Host(tmp_path, model, patches=patches) as host:
        model.queue(Reply(calls=[emit(8000)]))
        host.prompt("whole", "Begin.")
        host.command("whole", "/shake")
        host.prompt("whole", "The stranded prompt.")
        rows = host.events("whole")
        started = next(row["seq"] for row in rows if row["type"].endswith("shake-started"))
        host.store("cut", rows[:started])

        host.verb("failAppend", session="cut", times=throws, types=["plugin:"])
        host.prompt("cut", "Go on.")

        assert model.requests[-1].text.count("The stranded prompt.") == 1
        host.reopen("cut")
