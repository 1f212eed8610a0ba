import json
import os
import sys

import pytest
from typer.testing import CliRunner

from dsh_ebb.cli import app
from dsh_ebb.infra.dsh.probes import HostAbilities
from dsh_ebb.setup import doctor
from dsh_ebb.setup.install import install
from dsh_ebb.views.terminal.setup import advice
from tests.setup.profiles import manifest_of, snapshot, write

SHIM = "node_modules/dsh-ebb"
CURRENT_HOST = {"version": "0.2.1", "log_format": 4, "has_plugin_records": True}


def run_doctor(home, *options):
    return CliRunner().invoke(app, ["doctor", "--home", str(home.path), *options])


def findings(home, dsh=sys.executable):
    checks = doctor.diagnose(home, "web", dsh)
    return {name: advice(name, check, "web") for name, check in checks.items() if check.status != "ok"}


@pytest.fixture
def pretend_host(monkeypatch):
    """Other builds of DSH are not to be had, and the real one is slow to ask in every test."""

    def pretend(**differences):
        monkeypatch.setattr(doctor, "host_abilities", lambda _: HostAbilities(**CURRENT_HOST | differences))

    pretend()
    return pretend


def test_a_fresh_install_passes_every_check_on_the_real_host(home):
    install(home, "web")
    before = snapshot(home.path)
    result = run_doctor(home, "--json")
    statuses = {check["name"]: check["status"] for check in json.loads(result.stdout)["checks"]}
    assert statuses == dict.fromkeys(["host", "profile", "engine", "config", "originals"], "ok")
    assert result.exit_code == 0
    assert snapshot(home.path) == before


@pytest.mark.usefixtures("pretend_host")
def test_a_missing_install_exits_1_with_the_command_to_run(home):
    result = run_doctor(home, "--profile", "sdk")
    assert "Run `dsh-ebb install --profile sdk`" in result.stdout
    assert result.exit_code == 1


@pytest.mark.usefixtures("pretend_host", "skip_engine_start")
@pytest.mark.parametrize(
    ("file", "content", "check", "detail", "remedy"),
    [
        ("cordis.patch.yml", "- [", "profile", "not valid YAML", "doctor` again"),
        ("cordis.patch.yml", "- {id: dsh-ebb, disabled: true}", "profile", "is disabled", "Switch it on"),
        ("cordis.patch.yml", "- insert: [{id: dsh-ebb, name: x}]", "profile", "twice", "Remove the row"),
        (f"{SHIM}/engine.json", '{"python": "/gone/python"}', "engine", "does not start", "install"),
        (f"{SHIM}/manifest.json", '{"protocol": 0}', "engine", "and the plugin 0", "install"),
        (f"{SHIM}/writer.mjs", "// older", "engine", "differ from this version's: writer.mjs", "install"),
        ("cordis.patch.yml", "- {id: dsh-ebb, config: {aut: 1}}", "config", "did you mean auto?", "Correct"),
        ("cordis.patch.yml", "- {id: dsh-ebb, config: {auto: !!js x}}", "config", "!!js", "/shake status"),
        ("cordis.patch.yml", "- {id: dsh-ebb, config: {protectedTokens: 8.000}}", "config", "8000", "edit"),
        ("cordis.patch.yml", "- insert: [{name: dsh-shake}]", "originals", "dsh-shake", "--replace"),
    ],
)
def test_each_fault_is_one_finding_with_its_remedy(home, file, content, check, detail, remedy):
    install(home, "web")
    write(home.profile_folder("web") / file, content)
    found = findings(home)
    assert list(found) == [check]
    assert detail in found[check].detail
    assert remedy in found[check].remedy


@pytest.mark.parametrize(
    ("difference", "remedy"),
    [
        ({"log_format": 3}, "Upgrade DSH."),
        ({"log_format": 5}, "Upgrade dsh-ebb."),
        ({"has_plugin_records": False}, "Upgrade DSH."),
    ],
)
def test_a_host_that_we_cannot_write_to_says_which_side_is_behind(home, pretend_host, difference, remedy):
    pretend_host(**difference)
    assert findings(home)["host"].remedy == remedy


@pytest.mark.usefixtures("pretend_host", "skip_engine_start")
def test_the_switch_on_the_plugins_page_is_not_taken_for_a_missing_install(home):
    install(home, "web")
    manifest = manifest_of(home)
    manifest["dsh"]["profile"]["bundles"].remove("dsh-ebb")
    write(home.profile_folder("web") / "package.json", json.dumps(manifest))
    [finding] = findings(home).values()
    assert "switched off" in finding.detail
    assert finding.remedy == "Switch it on in DSH's Plugins page."


def test_a_host_that_does_not_start_fails(home, tmp_path):
    assert findings(home, str(tmp_path / "no-dsh"))["host"].status == "failed"


def test_a_host_that_is_not_on_path_is_only_a_warning(home, tmp_path, monkeypatch):
    monkeypatch.setitem(os.environ, "PATH", str(tmp_path))
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    assert findings(home, None)["host"].status == "warning"
