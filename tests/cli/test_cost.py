"""`dsh-ebb cost` and `estimate_cost`."""

import json

import pytest

from dsh_ebb import RefusedError, estimate_cost
from tests.cli.test_reading import run
from tests.host.test_auto import steps
from tests.support.script import Script, Use
from tests.testbed import filler, generate
from tests.testbed.logs import write_log

QUIET = {"notice": {"enabled": False}}


def stored(home, rows, name="s"):
    return write_log(home, name, getattr(rows, "rows", rows), cwd=home)


def test_it_predicts_what_lean_does_on_the_real_host(start):
    off, lean = (
        start(QUIET | {"auto": mode}, profile="sdk").chat(name=str(mode)) for mode in (False, "lean")
    )
    for chat in (off, lean):
        chat.say("Work.", *steps(70))
    predicted, again = (estimate_cost(chat.stored().path) for chat in (off, lean))

    assert predicted.modes["lean"].shakes == len(lean.stored().operations) > 0
    assert predicted.modes["lean"].peak_context == pytest.approx(
        max(r.tokens for r in lean.requests), rel=0.02
    )
    assert again.modes["false"].cost == pytest.approx(predicted.modes["false"].cost, rel=0.001)
    usage = [row["data"]["usage"] for row in off.events("assistant/message")]
    assert predicted.logged.input_tokens == sum(request["inputTokens"] for request in usage)
    assert predicted.logged.output_tokens == sum(request["outputTokens"] for request in usage)


def test_a_forks_inherited_requests_count_once(lab):
    parent = lab.chat()
    parent.say("Work.", *steps(2))
    child = parent.fork()
    child.say()
    parent.stored(), child.stored()
    assert estimate_cost(home=lab.home).logged.requests == 4


def test_an_edit_of_a_file_that_has_left_the_context_is_charged_a_reread(tmp_path):
    def lean_cost(edited):
        reads = [Use(filler(8000, n), arguments={"file_path": f"src/{n}.py"}) for n in range(80)]
        edit = Use("Edited.", "edit", {"file_path": edited, "old_string": "a", "new_string": "b"})
        return estimate_cost(stored(tmp_path, Script().turn("Go.", *reads, edit, edit), edited[-4])).modes

    gone, present = lean_cost("src/0.py"), lean_cost("src/79.py")
    assert (gone["lean"].rereads, present["lean"].rereads, gone["false"].rereads) == (1, 0, 0)
    assert gone["lean"].missed - present["lean"].missed > 2000


def test_an_outright_miss_in_the_log_misses_in_every_mode(tmp_path):
    rows = generate(20_000)
    cached = estimate_cost(stored(tmp_path, rows, "cached"))
    usage = [row["data"]["usage"] for row in rows if row["type"] == "assistant/message"][-1]
    usage["inputTokens"], usage["cacheReadTokens"] = usage["inputTokens"] + usage["cacheReadTokens"], 0
    missed = estimate_cost(stored(tmp_path, rows, "missed"))
    assert all(missed.modes[mode].missed > cost.missed + 15_000 for mode, cost in cached.modes.items())


def test_the_command_covers_the_home_and_names_a_log_that_it_cannot_read(tmp_path):
    stored(tmp_path, generate(100_000))
    stored(tmp_path, [], "broken").write_text("not a log\n")
    done = run("cost", "--home", tmp_path, "--window", 64_000)
    assert b"would not have fitted" in done.stdout
    assert b"broken" in done.stderr

    modes = json.loads(run("cost", "s", "--home", tmp_path, "--window", 64_000, "--json").stdout)["modes"]
    assert modes["true"]["overBudget"] == 0 < modes["false"]["overBudget"]


@pytest.mark.parametrize("options", [{"ratio": 0.5}, {"ratio": float("nan")}, {"window": 64}])
def test_a_bad_option_is_named(tmp_path, options):
    with pytest.raises(RefusedError, match=f"The {next(iter(options))} must be"):
        estimate_cost(home=tmp_path, **options)


def test_another_window_keeps_the_tool_definitions_on_the_bill(lab):
    chat = lab.chat()
    chat.say()
    path = chat.stored().path
    assert estimate_cost(path, window=500_000).modes == estimate_cost(path).modes
