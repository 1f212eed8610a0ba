import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from deepseek_harness import DeepSeekHarness

from dsh_ebb.setup import sdk
from dsh_ebb.setup.sdk import sdk_patch
from tests.support.stories import turns
from tests.testbed import Host, Reply, ScriptedModel, emit


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(sdk, "user_cache_path", lambda *_, **__: tmp_path / "缓存 cache")


def row_of(patch):
    return json.loads(Path(patch).read_bytes())[0]["insert"][0]


def python_of(patch):
    return json.loads(Path(row_of(patch)["name"]).with_name("engine.json").read_bytes())["python"]


def test_one_argument_gives_the_sdk_our_tools_and_leaves_the_profile_alone(home, tmp_path):
    with (
        ScriptedModel() as model,
        DeepSeekHarness(
            patches=(sdk_patch(),),
            dsh_home=str(home.path),
            cwd=str(tmp_path),
            base_url=model.url,
            api_key="scripted",
            env={"DSH_TELEMETRY_MODE": "DISABLED"},
        ) as harness,
    ):
        assert harness.run("hello").final_response == "ok"
    assert "shake_read" in model.requests[0].tool_names
    assert "dsh-ebb" not in (home.profile_folder("sdk") / "package.json").read_text()


def test_a_reminder_never_takes_the_place_of_a_programs_result(tmp_path):
    patch = sdk_patch({"notice": {"growthTokens": 1000}})
    with ScriptedModel() as model, Host(tmp_path, model, patches=[patch]) as host:
        host.store("s", turns(4).rows)
        model.queue(Reply(calls=[emit(8000)]), Reply("The result."))
        assert host.prompt("s", "Work.").text == "The result."
        host.prompt("s", "More.")
        assert "The context has grown" in model.requests[-1].text
        host.reopen("s")


def test_callers_at_the_same_time_each_get_their_own_config():
    configs = [{"protectedTokens": number % 4} for number in range(16)]
    with ThreadPoolExecutor(8) as pool:
        patches = list(pool.map(sdk_patch, configs))
    assert [row_of(patch)["config"] for patch in patches] == configs


def test_each_interpreter_gets_its_own_copy(tmp_path):
    patches = sdk_patch(), sdk_patch(python=tmp_path / "other")
    assert [python_of(patch) for patch in patches] == [sys.executable, str(tmp_path / "other")]
