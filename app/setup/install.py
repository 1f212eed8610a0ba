"""Puts the plugin into a DSH profile, and takes it out again."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.settings.config import Config, Finding
from dsh_ebb.infra import distribution
from dsh_ebb.infra.dsh.bundle import (
    PACKAGE,
    bundle_files,
    engine_command,
    remove_folder,
    replace_folder,
    shim_in,
    write_atomically,
)
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.infra.dsh.originals.profile import (
    active_originals,
    carry_over_settings,
    disable,
    original_name,
    original_names,
)
from dsh_ebb.infra.dsh.probes import ProbeError, engine_protocol
from dsh_ebb.infra.dsh.profile import MINIMAL_BUNDLE, Profile, read_json
from dsh_ebb.infra.dsh.profile.editing import set_setting

# pnpm rebuilds `node_modules` from the manifest, so the dependency points at a second copy that lasts.
SOURCE_FOLDER = "dsh-ebb-bundle"
COMMANDS_PACKAGE = "@deepseek-ai/dsh-commands"
_COMMANDS_ROW = "dsh-ebb-commands"


@dataclass
class PythonInCacheError(RefusedError):
    cache: Path


@dataclass
class EngineNotIsolatedError(RefusedError):
    python: Path
    cause: ProbeError


@dataclass
class UnknownModeError(RefusedError):
    typed: str


@dataclass
class SecondRowError(RefusedError):
    inserted_in: Path


@dataclass
class OriginalsEnabledError(RefusedError):
    profile: str
    names: list[str]


@dataclass
class FileAccessError(RefusedError):
    cause: OSError


@dataclass(frozen=True)
class Installed:
    folder: Path
    python: Path | None
    """None if the plugin was there from `dsh plugin add`, and was left as it is."""
    disabled: list[tuple[str | None, Path]]
    """Each original, and the file that switches it off."""
    carried: list[str]
    left_out: list[Finding]
    added_commands: bool
    auto: bool | str
    faults: Sequence[Finding]


@dataclass(frozen=True)
class Uninstalled:
    folder: Path
    was_installed: bool = True
    rows_left_in: Path | None = None
    engines_left_in: Path | None = None


def install(home: Home, profile_name: str, *, replace: bool = False, auto: str | None = None) -> Installed:
    """Install or update the plugin. A refusal comes before any write."""
    with _file_errors():
        mode = None if auto is None else _mode(auto)
        profile = Profile(home, profile_name)
        _refuse_a_second_row(profile)
        originals = active_originals(profile)
        if originals and not replace:
            raise OriginalsEnabledError(profile.name, original_names(originals))
        disabled = [(original_name(row), disable(profile, row)) for row in originals]
        carried, left_out = carry_over_settings(profile, originals)
        if mode is not None:
            set_setting(profile, "auto", mode)
        python = None if _has_this_version_from_dsh(profile) else lasting_python()
        _enable(profile)
        if added_commands := lacks_commands(profile):
            profile.patch_file.patches.append({"insert": [{"id": _COMMANDS_ROW, "name": COMMANDS_PACKAGE}]})
        if python:
            profile.dependencies[PACKAGE] = f"file:{SOURCE_FOLDER}"
        if PACKAGE not in profile.bundles:
            profile.bundles.append(PACKAGE)

        profile_files = profile.render()
        if python:
            # With the wheel, the plugin can build an engine of its own if that Python goes away.
            files = bundle_files(python) | dict([distribution.wheel()])
            for folder in _bundle_folders(profile):
                replace_folder(folder, files)
        _write(profile_files)
    config = profile.config()
    return Installed(
        profile.folder,
        python,
        disabled,
        carried,
        left_out,
        added_commands,
        config.settings.auto,
        config.faults,
    )


def uninstall(home: Home, profile_name: str) -> Uninstalled:
    """Remove the plugin with its settings. Sessions are not touched."""
    # Another profile may use them, and this very command may be running from one.
    engines = home.plugin_folder if home.plugin_folder.exists() else None
    with _file_errors():
        profile = Profile(home, profile_name)
        folders = [folder for folder in _bundle_folders(profile) if folder.exists() or folder.is_symlink()]
        profile.patch_file.remove_rows(PACKAGE, _COMMANDS_ROW)
        listed = profile.dependencies.pop(PACKAGE, None) is not None or PACKAGE in profile.bundles
        if not (listed or folders or profile.patch_file.changed):
            return Uninstalled(profile.folder, was_installed=False, engines_left_in=engines)
        profile.bundles[:] = [bundle for bundle in profile.bundles if bundle != PACKAGE]
        _write(profile.render())
        for folder in folders:
            remove_folder(folder)
    shared = profile.home_patch_file
    rows = shared.path if shared.patches_of(PACKAGE) else None
    return Uninstalled(profile.folder, rows_left_in=rows, engines_left_in=engines)


def lasting_python() -> Path:
    """This interpreter, if DSH will be able to start the engine with it tomorrow."""
    # `uvx`, `uv run --with` and `pipx run` build environments inside a folder tagged as a cache.
    for folder in Path(sys.prefix).resolve().parents:
        if (folder / "CACHEDIR.TAG").exists():
            raise PythonInCacheError(folder)
    # Not `resolve`: a virtual environment's interpreter is a link to one that lacks its packages.
    python = Path(sys.executable).absolute()
    try:
        engine_protocol(engine_command(python))
    except ProbeError as error:
        raise EngineNotIsolatedError(python, error) from error
    return python


def lacks_commands(profile: Profile) -> bool:
    has_row = any(row.name == COMMANDS_PACKAGE and row.enabled for row in profile.rows())
    return MINIMAL_BUNDLE in profile.bundles and not has_row


def _has_this_version_from_dsh(profile: Profile) -> bool:
    package = profile.package_folder(PACKAGE)
    is_repository = PACKAGE in profile.dependencies and shim_in(package) != package
    return is_repository and read_json(package / "package.json").get("version") == distribution.version()


def _mode(typed: str) -> bool | str:
    config = Config.parse({"auto": typed})
    if "auto" not in config.values:
        raise UnknownModeError(typed)
    return config.settings.auto


def _bundle_folders(profile: Profile) -> tuple[Path, Path]:
    return profile.folder / SOURCE_FOLDER, profile.package_folder(PACKAGE)


def _refuse_a_second_row(profile: Profile) -> None:
    for row in profile.rows():
        if row.id == PACKAGE and row.bundle != PACKAGE:
            raise SecondRowError(row.inserted_in)


def _enable(profile: Profile) -> None:
    """Undo the switch on our row. The one on the whole plugin is undone by listing the bundle again."""
    for patch in profile.patch_file.patches_of(PACKAGE):
        if patch.get("disabled") is True:
            del patch["disabled"]


def _write(files: dict[Path, bytes]) -> None:
    for path, content in files.items():
        write_atomically(path, content)


@contextmanager
def _file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileAccessError(error) from error
