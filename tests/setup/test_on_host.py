import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from deepseek_harness_runtime import bundled_runtime_path

from dsh_ebb.infra.dsh.bundle import replace_folder, shim_files
from dsh_ebb.setup.install import install, uninstall
from tests.setup.profiles import make_package, make_profile, manifest_of, write
from tests.testbed import Host, Reply, ScriptedModel, emit, filler

MINIMAL = "sdk-minimal"
BULK = filler(30_000)
needs_pnpm = pytest.mark.skipif(not shutil.which("pnpm"), reason="`dsh plugin` needs pnpm on PATH")


@pytest.fixture
def model():
    with ScriptedModel() as model:
        yield model


def configure(home, profile, config):
    patch = home.profile_folder(profile) / "cordis.patch.yml"
    write(patch, patch.read_text().replace("[]\n", "") + f"- id: dsh-ebb\n  config: {config}\n")


def assert_a_shake_works(host):
    host.model.queue(Reply(calls=[emit(len(BULK))]), Reply("done"))
    host.prompt("s", "look")
    host.prompt("s", "x" * 20_000)
    assert BULK in host.model.requests[-1].text
    assert host.command("s", "/shake").kind == "success"
    host.prompt("s", "go on")
    assert BULK not in host.model.requests[-1].text
    host.reopen("s")


def dsh(home, model, *arguments):
    environment = {
        "DSH_HOME": str(home.path),
        "DSH_TELEMETRY_MODE": "DISABLED",
        "DEEPSEEK_BASE_URL": model.url,
        "npm_config_offline": "true",
        "npm_config_update_notifier": "false",
        "npm_config_store_dir": str(home.path / "store"),
    }
    subprocess.run([bundled_runtime_path(), *arguments], env=os.environ | environment, check=True)


@pytest.mark.parametrize("profile", ["sdk", MINIMAL])
def test_a_session_that_was_shaken_outlives_the_plugin(home, model, profile):
    install(home, profile)
    with Host(home.path, model, profile, commands=False) as host:
        assert_a_shake_works(host)
    uninstall(home, profile)
    with Host(home.path, model, profile, commands=False) as host:
        assert host.prompt("s", "still there?").finish_reason == "completed"
        assert "shake:2:" in model.requests[-1].text
        assert "shake_read" not in model.requests[-1].tool_names
        assert "dsh-ebb" not in host.stderr
        host.reopen("s")


@pytest.mark.parametrize("profile", ["web", "sdk", MINIMAL, "headless", "acp"])
def test_a_new_profile_is_the_one_that_dsh_would_make(home, model, profile):
    dsh(home, model, "--profile", profile, "--dump-default-config")
    folder = home.profile_folder(profile)
    theirs = manifest_of(home, profile), (folder / "pnpm-workspace.yaml").read_bytes()
    shutil.rmtree(folder)
    install(home, profile)
    uninstall(home, profile)
    assert (manifest_of(home, profile), (folder / "pnpm-workspace.yaml").read_bytes()) == theirs


def test_a_bad_config_reaches_the_engine_and_is_reported_in_the_chat(home, model):
    install(home, MINIMAL)
    configure(home, MINIMAL, "{protectedTokens: many, budget: 3, oops: 1}")
    with Host(home.path, model, commands=False) as host:
        host.prompt("s", "hello")
        reply = host.command("s", "/shake")
    assert "shake_read" in model.requests[-1].tool_names
    assert all(f"{name}: " in reply.text for name in ("protectedTokens", "budget", "oops"))


def test_a_replaced_original_gives_up_its_names(home, model):
    make_profile(home, name=MINIMAL, bundles=["@deepseek-ai/dsh-sdk-minimal", "dsh-shake"])
    make_package(home.profile_folder(MINIMAL) / "node_modules" / "dsh-shake", "dsh-shake")
    install(home, MINIMAL, replace=True)
    with Host(home.path, model, commands=False) as host:
        assert_a_shake_works(host)
        assert host.tool("s", "shake_read").text != "rival"


@needs_pnpm
def test_the_install_survives_adding_another_plugin(home, model, tmp_path):
    install(home, MINIMAL)
    other = make_package(tmp_path / "other", "other", plugin="export function apply() {}")
    dsh(home, model, "plugin", "--profile", MINIMAL, "add", f"file:{other}")
    assert (home.profile_folder(MINIMAL) / "node_modules" / "dsh-ebb" / "engine.json").exists()
    with Host(home.path, model, commands=False) as host:
        assert_a_shake_works(host)


@needs_pnpm
@pytest.mark.parametrize("scheme", ["file:", ""], ids=["copied", "linked"])
def test_dsh_plugin_add_of_the_shim_finds_the_engine_on_path(home, model, tmp_path, scheme):
    replace_folder(tmp_path / "shim", shim_files())
    dsh(home, model, "plugin", "--profile", MINIMAL, "add", f"{scheme}{tmp_path / 'shim'}")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with Host(home.path, model, env={"PATH": path}) as host:
        assert_a_shake_works(host)


def test_the_command_exits_1_with_one_line_until_it_may_replace_an_original(home):
    make_profile(home, "- insert: [{id: dsh-shake, name: dsh-shake}]\n")

    def run(*arguments):
        command = [sys.executable, "-m", "dsh_ebb.cli", *arguments, "--home", home.path]
        return subprocess.run(command, capture_output=True, encoding="utf-8")

    refused = run("install")
    assert (refused.returncode, len(refused.stderr.splitlines())) == (1, 1)
    assert "Disabled dsh-shake" in run("install", "--replace").stdout
    assert "dsh-ebb read" in run("uninstall").stdout
