import json
import os
import sys
import venv
from importlib.metadata import version
from pathlib import Path

import pytest

from dsh_ebb.api.failures import explained
from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.infra.dsh.bundle import shim_files
from dsh_ebb.infra.dsh.profile import Profile
from dsh_ebb.setup.install import install, uninstall
from dsh_ebb.views.terminal.setup import installed_lines, uninstalled_lines
from tests.setup.profiles import WEB_BUNDLES, make_package, make_profile, manifest_of, snapshot, write

files_only = pytest.mark.usefixtures("skip_engine_start")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links and permissions")


def installed(home):
    return home.profile_folder("web") / "node_modules" / "dsh-ebb"


def test_the_record_names_this_environments_own_interpreter(home):
    assert list(installed_lines(install(home, "web")))[-1] == "Restart DSH."
    assert json.loads((installed(home) / "engine.json").read_bytes()) == {"python": sys.executable}
    assert manifest_of(home)["dsh"]["profile"]["bundles"] == [*WEB_BUNDLES, "dsh-ebb"]


@files_only
def test_auto_sets_the_mode_and_keeps_the_other_settings(home):
    install(home, "web")
    write(
        home.profile_folder("web") / "cordis.patch.yml",
        "- id: dsh-ebb\n  config: {Auto: true, keepTurns: 4}\n",
    )
    install(home, "web", auto="lean")
    install(home, "web")
    assert Profile(home, "web").config().values == {"auto": "lean", "keepTurns": 4}

    before = snapshot(home.path)
    with pytest.raises(RefusedError, match="false, rescue, true or lean"), explained():
        install(home, "web", auto="always")
    assert snapshot(home.path) == before


def test_the_bundle_has_our_version_and_no_upper_bound_on_dsh():
    package = json.loads(shim_files()["package.json"])
    assert package["version"] == version("dsh-ebb")
    assert package["engines"] == {"dsh": ">=0.2.1-rc.2"}


@files_only
@pytest.mark.parametrize("profile", ["web", "sdk-minimal"])
def test_installing_again_changes_nothing(home, profile):
    install(home, profile)
    once = snapshot(home.path)
    install(home, profile)
    assert snapshot(home.path) == once


@files_only
def test_installing_again_repairs_the_copy_and_switches_it_on(home):
    install(home, "web")
    patch = write(home.profile_folder("web") / "cordis.patch.yml", "- id: dsh-ebb\n  disabled: true\n")
    healthy = snapshot(installed(home))
    write(installed(home) / "plugin.mjs", "broken")
    write(installed(home) / "from-an-older-version.mjs", "")
    install(home, "web")
    assert snapshot(installed(home)) == healthy
    assert "disabled" not in patch.read_text()


@files_only
def test_uninstall_leaves_the_profile_as_it_was_before(home):
    theirs = "# mine\n- id: llm-deepseek\n  disabled: !!js false\n"
    patch = make_profile(home, theirs, name="sdk-minimal", bundles=["@deepseek-ai/dsh-sdk-minimal"])
    before = snapshot(home.path)
    install(home, "sdk-minimal")
    write(patch, patch.read_text() + "- id: dsh-ebb\n  config: {auto: true}\n")
    assert any("dsh-ebb read" in line for line in uninstalled_lines(uninstall(home, "sdk-minimal")))
    assert snapshot(home.path) == before


@files_only
def test_a_commands_service_of_the_users_own_is_neither_doubled_nor_removed(home):
    theirs = "- insert: [{id: commands, name: '@deepseek-ai/dsh-commands'}]\n"
    patch = make_profile(home, theirs, name="sdk-minimal", bundles=["@deepseek-ai/dsh-sdk-minimal"])
    for step in (install, uninstall):
        step(home, "sdk-minimal")
        assert patch.read_text() == theirs


@files_only
def test_uninstall_keeps_the_engines_that_profiles_share_and_says_where(home):
    install(home, "web")
    ready = write(home.plugin_folder / "engines" / "built" / "ready", "")
    for _ in ("installed", "already removed"):
        assert f"its engines: {home.plugin_folder}" in "\n".join(uninstalled_lines(uninstall(home, "web")))
    assert ready.exists()


def test_uninstalling_what_is_not_installed_creates_nothing(home):
    assert "is not installed" in next(uninstalled_lines(uninstall(home, "web")))
    assert not home.path.exists()


@files_only
@posix_only
@pytest.mark.parametrize("step", [install, uninstall])
def test_a_linked_clone_is_unlinked_and_not_touched(home, tmp_path, step):
    make_profile(home, bundles=[*WEB_BUNDLES, "dsh-ebb"])
    clone = make_package(tmp_path / "clone", "dsh-ebb")
    before = snapshot(clone)
    installed(home).parent.mkdir()
    installed(home).symlink_to(clone)
    step(home, "web")
    assert snapshot(clone) == before
    assert not installed(home).is_symlink()


@files_only
@posix_only
def test_a_private_or_linked_patch_file_stays_so(home, tmp_path):
    patch = make_profile(home, name="sdk-minimal", bundles=["@deepseek-ai/dsh-sdk-minimal"])
    dotfile = patch.rename(tmp_path / "dotfile.yml")
    dotfile.chmod(0o600)
    patch.symlink_to(dotfile)
    install(home, "sdk-minimal")
    assert "dsh-commands" in dotfile.read_text()
    assert dotfile.stat().st_mode & 0o777 == 0o600


@files_only
def test_an_install_that_fails_midway_leaves_the_profile_as_it_loads(home, monkeypatch):
    make_profile(home)
    replace = Path.replace

    def fill_the_disk(draft, target):
        if target.name == "plugin.mjs":
            raise OSError("No space left on device")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", fill_the_disk)
    with pytest.raises(RefusedError, match="No space left"), explained():
        install(home, "web")
    assert Profile(home, "web").bundles == WEB_BUNDLES
    assert not list(home.path.rglob(".*"))


@pytest.mark.parametrize(
    ("file", "content", "complaint"),
    [
        ("package.json", "{", "not valid JSON"),
        ("package.json", '{"dsh": {"profile": {"bundles": "x"}}}', "'bundles' in .* has the wrong type"),
        ("cordis.patch.yml", "- [", "not valid YAML"),
        (
            "cordis.patch.yml",
            "- insert: [{id: dsh-ebb, name: ./plugin.mjs}]",
            "already inserts a dsh-ebb row",
        ),
    ],
)
def test_a_profile_that_cannot_take_the_plugin_is_left_alone(home, file, content, complaint):
    write(make_profile(home).with_name(file), content)
    before = snapshot(home.path)
    with pytest.raises(RefusedError, match=complaint), explained():
        install(home, "web")
    assert snapshot(home.path) == before


def test_an_interpreter_in_a_cache_is_refused(home, tmp_path, monkeypatch):
    write(tmp_path / "uv" / "CACHEDIR.TAG", "")
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "uv" / "archive-v0" / "environment"))
    with pytest.raises(RefusedError, match="uv tool install"), explained():
        install(home, "web")
    assert not home.path.exists()


@posix_only
def test_an_interpreter_that_lacks_the_package_is_refused(home, tmp_path, monkeypatch):
    venv.create(tmp_path / "empty", symlinks=True)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "empty" / "bin" / "python"))
    with pytest.raises(RefusedError, match="No module named 'dsh_ebb'"), explained():
        install(home, "web")
    assert not home.path.exists()
