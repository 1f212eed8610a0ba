"""Puts the plugin into a DSH profile, and takes it out again."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.infra.dsh.bundle import PACKAGE, bundle_files, remove_folder, replace_folder, write_atomically
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.infra.dsh.originals.profile import active_originals, carry_over_settings, disable, original_name
from dsh_ebb.infra.dsh.probes import engine_command, engine_protocol
from dsh_ebb.infra.dsh.profile import MINIMAL_BUNDLE, Profile
from dsh_ebb.views.config_faults import finding_lines

# pnpm rebuilds `node_modules` from the manifest, so the dependency points at a second copy that lasts.
SOURCE_FOLDER = "dsh-ebb-bundle"
COMMANDS_PACKAGE = "@deepseek-ai/dsh-commands"
_COMMANDS_ROW = "dsh-ebb-commands"


def install(home: Home, profile_name: str, *, replace: bool = False) -> list[str]:
    """Install or update the plugin, and say what was done. A refusal comes before any write."""
    with _file_errors():
        profile = Profile(home, profile_name)
        _refuse_a_second_row(profile)
        notes = _replace_originals(profile, allowed=replace)
        python = lasting_python()
        _enable(profile)
        if lacks_commands(profile):
            profile.patch_file.patches.append({"insert": [{"id": _COMMANDS_ROW, "name": COMMANDS_PACKAGE}]})
            notes.append("Added DSH's commands service, which this profile lacks.")
        profile.dependencies[PACKAGE] = f"file:{SOURCE_FOLDER}"
        if PACKAGE not in profile.bundles:
            profile.bundles.append(PACKAGE)

        if faults := finding_lines(profile.config().faults):
            notes += ["dsh-ebb will remove nothing until these settings are corrected:", *faults]

        profile_files, shim = profile.render(), bundle_files(python)
        for folder in _bundle_folders(profile):
            replace_folder(folder, shim)
        _write(profile_files)
    return [f"Installed dsh-ebb in {profile.folder}, with its engine on {python}.", *notes, "Restart DSH."]


def uninstall(home: Home, profile_name: str) -> list[str]:
    """Remove the plugin with its settings, and say what was done. Sessions are not touched."""
    with _file_errors():
        profile = Profile(home, profile_name)
        folders = [folder for folder in _bundle_folders(profile) if folder.exists() or folder.is_symlink()]
        profile.patch_file.remove_rows(PACKAGE, _COMMANDS_ROW)
        listed = profile.dependencies.pop(PACKAGE, None) is not None or PACKAGE in profile.bundles
        if not (listed or folders or profile.patch_file.changed):
            return [f"dsh-ebb is not installed in {profile.folder}."]
        profile.bundles[:] = [bundle for bundle in profile.bundles if bundle != PACKAGE]
        _write(profile.render())
        for folder in folders:
            remove_folder(folder)
    notes = [f"Removed dsh-ebb and its settings from {profile.folder}."]
    if any(patch.get("id") == PACKAGE for patch in profile.home_patch_file.patches):
        notes.append(f"Left its rows in {profile.home_patch_file.path}, which every profile shares.")
    return [*notes, "Placeholders in your sessions stay readable with `dsh-ebb read`.", "Restart DSH."]


def lasting_python() -> Path:
    """This interpreter, if DSH will be able to start the engine with it tomorrow."""
    # `uvx`, `uv run --with` and `pipx run` build environments inside a folder tagged as a cache.
    for folder in Path(sys.prefix).resolve().parents:
        if (folder / "CACHEDIR.TAG").exists():
            raise RefusedError(
                f"This Python lives in the cache {folder}, which may be emptied at any time; "
                "run `uv tool install` on the clone or git URL, then `dsh-ebb install`."
            )
    # Not `resolve`: a virtual environment's interpreter is a link to one that lacks its packages.
    python = Path(sys.executable).absolute()
    try:
        engine_protocol(engine_command(python))
    except RefusedError as error:
        raise RefusedError(
            f"{python} cannot start the engine in isolated mode ({error}); install dsh-ebb with "
            "`uv tool install` or in a virtual environment, not with --user or PYTHONPATH."
        ) from error
    return python


def lacks_commands(profile: Profile) -> bool:
    has_row = any(row.name == COMMANDS_PACKAGE and row.enabled for row in profile.rows())
    return MINIMAL_BUNDLE in profile.bundles and not has_row


def _bundle_folders(profile: Profile) -> tuple[Path, Path]:
    return profile.folder / SOURCE_FOLDER, profile.package_folder(PACKAGE)


def _refuse_a_second_row(profile: Profile) -> None:
    for row in profile.rows():
        if row.id == PACKAGE and row.bundle != PACKAGE:
            raise RefusedError(
                f"{row.inserted_in} already inserts a dsh-ebb row; remove that row, then install again."
            )


def _replace_originals(profile: Profile, *, allowed: bool) -> list[str]:
    originals = active_originals(profile)
    if not originals:
        return []
    if not allowed:
        names = " and ".join(sorted({str(original_name(row)) for row in originals}))
        raise RefusedError(
            f"Profile {profile.name!r} has {names}, whose commands and tools share names with ours; "
            "run again with --replace to switch over and keep your settings."
        )
    notes = [f"Disabled {original_name(row)} in {disable(profile, row)}." for row in originals]
    carried, left_out = carry_over_settings(profile, originals)
    if carried:
        notes.append(f"Carried over {', '.join(carried)}.")
    return notes + [f"Left out {line}" for line in finding_lines(left_out)]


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
        raise RefusedError(f"{error}; check the path and its permissions, then run this again.") from error
