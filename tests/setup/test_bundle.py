"""The repository as a DSH bundle, which finds or builds its own engine."""

import json
import os
import shutil
import socket
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from dsh_ebb.setup.doctor import Found, diagnose
from dsh_ebb.setup.install import install
from tests.setup.bundles import Machine, add_bundle, await_engine, reply_with
from tests.setup.profiles import make_package, manifest_of, write
from tests.setup.test_on_host import MINIMAL, assert_a_shake_works
from tests.support.lab import engines_of, interpreter
from tests.testbed import Host, ScriptedModel

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in programs are shell scripts")
BASE = ["@deepseek-ai/dsh-sdk-minimal"]


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.fixture
def package(home):
    return add_bundle(home, MINIMAL, BASE)


@pytest.fixture
def dsh(home, machine):
    with ScriptedModel() as model:

        @contextmanager
        def start(env=None, **options):
            with Host(home.path, model, env=machine.env | (env or {}), **options) as host:
                host.open("s")
                yield host

        yield start


def environments(home):
    return sorted((home.path / "dsh-ebb" / "engines").glob("*"))


def test_the_first_start_builds_in_the_background_and_the_next_builds_nothing(home, package, machine, dsh):
    machine.add_uv().hold.touch()
    assert diagnose(home, MINIMAL, "no dsh")["engine"].found is Found.NOT_BUILT
    with dsh() as host:
        reply_with(host, "Step 3 of 3: downloading")
        assert host.prompt("s", "Meanwhile.").finish_reason == "completed"
        machine.hold.unlink()
        await_engine(host)
        assert_a_shake_works(host)
    with dsh() as host:
        assert host.command("s", "/shake status").kind == "success"
    assert len(machine.installs) == len(environments(home)) == 1
    assert diagnose(home, MINIMAL, "no dsh")["engine"].found is Found.ENGINE_FITS


@pytest.mark.parametrize("fits", [True, False])
def test_an_installed_engine_is_used_only_if_it_matches(package, machine, dsh, fits):
    machine.add_uv()
    if fits:
        machine.add(Path(sys.executable).with_name("dsh-ebb"))
    else:
        interpreter(
            machine.bin / "dsh-ebb", f"echo '{json.dumps({'id': 1, 'version': '0.1.0', 'protocol': 1})}'"
        )
    with dsh() as host:
        await_engine(host)
    assert len(machine.installs) == (not fits)


def test_no_python_and_a_full_disk_are_named_and_a_retry_works(home, package, machine, dsh):
    interpreter(machine.bin / "python3", "exit 1")
    with dsh() as host:
        assert "/shake retry" in reply_with(host, "needs Python 3.15 or later, and found none")
        assert host.prompt("s", "Meanwhile.").finish_reason == "completed"
        machine.add_uv().fault.write_text(
            "error: Failed to install\n  Caused by: No space left on device (os error 28)"
        )
        assert "found none" in host.command("s", "/shake").text
        host.command("s", "/shake retry")
        reply_with(host, "the disk is full")
        assert environments(home) == []
        machine.fault.unlink()
        host.command("s", "/shake retry")
        await_engine(host)
        assert_a_shake_works(host)


def test_the_cause_that_is_named_is_the_most_telling_of_those_that_the_installers_give(package, machine, dsh):
    def fail_with(program, complaint, step):
        interpreter(machine.bin / program, f'case "$*" in *" {step}"*) echo "{complaint}" >&2; exit 1; esac')

    def retry(words):
        host.command("s", "/shake retry")
        reply_with(host, words)

    fail_with("uv", "No interpreter found for Python", "--python")
    with dsh() as host:
        reply_with(host, "uv python install 3.15")
        fail_with("uv", "Failed to initialize cache: No space left on device", "--python")
        retry("the disk is full")
        fail_with("uv", "Permission denied", "--python")
        fail_with("python3", "No module named venv", "venv")
        retry("Permission denied")
        (machine.bin / "uv").unlink()
        retry("lacks its venv module")


@pytest.mark.parametrize("installer", ["uv", "pip"])
def test_the_real_installers_without_a_network_give_that_cause(package, machine, dsh, tmp_path, installer):
    if installer == "uv":
        machine.add(shutil.which("uv") or pytest.skip("needs uv on PATH"))
    # Only uv looks in the folder that this variable names, so pip gets no turn after it.
    elsewhere = tmp_path / "pythons" if installer == "uv" else machine.bin
    elsewhere.mkdir(exist_ok=True)
    (elsewhere / "python3").symlink_to(Path(sys.executable).resolve())
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        index = f"http://127.0.0.1:{closed.getsockname()[1]}/simple"
        env = {name: "" for name in os.environ if name.startswith(("PIP_", "UV_"))}
        env |= {
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": index,
            "UV_DEFAULT_INDEX": index,
            "UV_NO_CONFIG": "1",
        }
        with dsh(env | {"UV_HTTP_RETRIES": "0", "UV_PYTHON_SEARCH_PATH": str(elsewhere)}) as host:
            assert "cannot be reached" in reply_with(host, "/shake retry", seconds=120)


def test_a_build_that_does_not_fit_the_running_plugin_is_not_repeated(package, machine, dsh):
    manifest = package / "app" / "shim" / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"protocol": 0}))
    machine.add_uv()
    with dsh() as host:
        reply_with(host, "DSH needs a restart")
        assert host.prompt("s", "Meanwhile.").finish_reason == "completed"
    assert len(machine.installs) == 1


def test_two_starts_at_once_and_a_kill_midway_leave_nothing_broken(home, package, machine, dsh):
    machine.add_uv().hold.touch()
    with dsh() as killed, Host(home.path, killed.model, env=machine.env, cwd=home.path / "other") as second:
        reply_with(killed, "Step 3 of 3")
        while len(machine.installs) < 2:
            time.sleep(0.05)
        killed.kill()
        machine.hold.unlink()
        second.open("t")
        reply_with(second, "No shake is pending", session="t")
    with dsh() as host:
        assert host.command("s", "/shake status").kind == "success"
    assert [(folder / "ready").exists() for folder in environments(home)].count(True) == 1
    assert len(machine.installs) == 2


def test_an_upgrade_builds_beside_the_old_engine_which_goes_once_it_is_long_unused(
    home, package, machine, dsh
):
    machine.add_uv()
    with dsh() as host:
        await_engine(host)
    [old] = environments(home)
    write(package / "domain" / "new.py", "")
    with dsh() as host:
        await_engine(host)
    assert len(environments(home)) == 2
    os.utime(old / "ready", (0, 0))
    with dsh() as host:
        await_engine(host)
        while old.exists():
            time.sleep(0.05)
        assert_a_shake_works(host)


@pytest.mark.parametrize("way", ["dsh plugin add", "dsh-ebb install"])
def test_a_vanished_python_is_repaired_even_while_dsh_runs(home, machine, dsh, tmp_path, way):
    machine.add_uv()
    if way == "dsh plugin add":
        add_bundle(home, MINIMAL, BASE)
    else:
        install(home, MINIMAL)
        for record in home.profile_folder(MINIMAL).rglob("engine.json"):
            record.write_text(json.dumps({"python": str(interpreter(tmp_path / "python"))}))
    with dsh(commands=way == "dsh plugin add") as host:
        await_engine(host)
        builds = len(machine.installs)
        for python in [*tmp_path.glob("python"), *home.path.glob("dsh-ebb/engines/*/env/bin/python")]:
            python.unlink()
        [engine] = engines_of(host)
        engine.kill()
        await_engine(host)
        assert_a_shake_works(host)
    assert len(machine.installs) == builds + 1
    assert machine.installs[-1].endswith(".whl") == (way == "dsh-ebb install")


@pytest.mark.parametrize("position", [1, 2], ids=["the original first", "the original last"])
def test_beside_an_original_it_stands_by_and_says_how_to_move_over(home, package, machine, dsh, position):
    machine.add_uv()
    manifest = manifest_of(home, MINIMAL)
    manifest["dsh"]["profile"]["bundles"].insert(position, "dsh-shake")
    write(home.profile_folder(MINIMAL) / "package.json", json.dumps(manifest))
    make_package(package.with_name("dsh-shake"), "dsh-shake")
    with dsh() as host:
        assert "because dsh-shake is on" in reply_with(host, "install --replace", "/dsh-ebb")
        assert host.tool("s", "shake_read").text == "rival"
    assert install(home, MINIMAL, replace=True).python is None
    assert (package / "pyproject.toml").exists()
    with dsh(commands=False) as host:
        await_engine(host)
        assert_a_shake_works(host)
