"""Checks each thing that the plugin needs in order to work, and names the remedy for what is wrong."""

import shutil
import sys
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from pathlib import Path

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.settings.config import Note
from dsh_ebb.infra.dsh.bundle import ENGINE_RECORD, PACKAGE, shim_files
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.infra.dsh.originals.profile import active_originals, original_name
from dsh_ebb.infra.dsh.probes import engine_command, engine_protocol, host_abilities
from dsh_ebb.infra.dsh.profile import Profile, read_json
from dsh_ebb.infra.dsh.rows import LOG_FORMAT
from dsh_ebb.setup.install import lacks_commands
from dsh_ebb.views.config_faults import finding_lines


class Status(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


class Check(Frozen):
    name: str
    status: Status
    detail: str
    remedy: str | None = None


Verdict = tuple[Status, str, str | None]


def diagnose(home: Home, profile_name: str, dsh: str | None = None) -> list[Check]:
    """Writes nothing in the home. `dsh` is the host's command, if that is not the one on PATH."""
    checks = [_check("host", partial(_host, dsh), "Pass the command that starts DSH with --dsh.")]
    try:
        profile = Profile(home, profile_name)
    except (RefusedError, OSError) as error:
        remedy = "Put that right, then run `dsh-ebb doctor` again."
        return [*checks, Check(name="profile", status=Status.FAILED, detail=str(error), remedy=remedy)]
    examinations = {"profile": _entry, "engine": _engine, "config": _config, "originals": _originals}
    return checks + [
        _check(name, partial(examine, profile), _reinstall(profile)) for name, examine in examinations.items()
    ]


def _check(name: str, examine: Callable[[], Verdict], remedy_if_it_raises: str) -> Check:
    try:
        status, detail, remedy = examine()
    except (RefusedError, OSError) as error:
        status, detail, remedy = Status.FAILED, str(error), remedy_if_it_raises
    return Check(name=name, status=status, detail=detail, remedy=remedy)


def _reinstall(profile: Profile, flags: str = "") -> str:
    return f"Run `dsh-ebb install --profile {profile.name}{flags}`, then restart DSH."


def _host(dsh: str | None) -> Verdict:
    # The Python SDK puts its `dsh` beside the interpreter, where PATH may not lead.
    command = shutil.which(dsh or "dsh") or dsh or shutil.which("dsh", path=Path(sys.executable).parent)
    if command is None:
        remedy = "Pass its path with --dsh. If you start DSH with npx, `/shake status` there tells as much."
        return Status.WARNING, "There is no `dsh` on PATH, so the host was not checked.", remedy
    try:
        host = host_abilities(command)
    except RefusedError as error:
        raise RefusedError(f"{command} did not start: {error}.") from error
    found = f"DSH {host.version} ({command})"
    if host.log_format != LOG_FORMAT:
        detail = f"{found} writes log format {host.log_format}; dsh-ebb writes only format {LOG_FORMAT}."
        older = "dsh-ebb" if (host.log_format or 0) > LOG_FORMAT else "DSH"
        return Status.FAILED, detail, f"Upgrade {older}."
    if not host.has_plugin_records:
        return Status.FAILED, f"{found} lacks appendPluginRecord, which writing needs.", "Upgrade DSH."
    return Status.OK, f"{found} has log format {LOG_FORMAT} and plugin records.", None


def _entry(profile: Profile) -> Verdict:
    rows = [row for row in profile.rows() if row.id == PACKAGE]
    if not rows and profile.is_switched_off:
        return (
            Status.FAILED,
            f"dsh-ebb is switched off in {profile.folder}.",
            "Switch it on in DSH's Plugins page.",
        )
    if not rows:
        return Status.FAILED, f"{profile.folder} does not load dsh-ebb.", _reinstall(profile)
    if len(rows) > 1:
        files = " and ".join(str(row.inserted_in) for row in rows)
        return Status.FAILED, f"dsh-ebb is inserted twice, by {files}.", "Remove the row that you added."
    if not rows[0].enabled:
        file, _ = rows[0].last_mention
        remedy = "Switch it on in DSH's Plugins page, or remove `disabled` from its row."
        return Status.FAILED, f"dsh-ebb is disabled in {file.path}.", remedy
    if lacks_commands(profile):
        return Status.WARNING, "The profile has no commands service, so no /shake.", _reinstall(profile)
    return Status.OK, f"{profile.folder} loads dsh-ebb.", None


def _engine(profile: Profile) -> Verdict:
    idle_copy = profile.package_folder(PACKAGE) if profile.is_switched_off else None
    shim = next((row.folder for row in profile.rows() if row.id == PACKAGE), idle_copy)
    if shim is None:
        return Status.WARNING, "There is no plugin to check the engine against.", _reinstall(profile)
    record = shim / ENGINE_RECORD
    if record.exists():
        command = engine_command(str(read_json(record).get("python")))
    else:
        command = [shutil.which(PACKAGE) or PACKAGE, "engine"]
    try:
        protocol = engine_protocol(command)
    except RefusedError as error:
        raise RefusedError(f"The engine does not start with {command[0]}: {error}.") from error
    expected = read_json(shim / "manifest.json").get("protocol")
    if protocol != expected:
        raise RefusedError(f"The engine speaks protocol {protocol}, and the plugin {expected}.")
    stale = [
        name
        for name, content in shim_files().items()
        if not (shim / name).exists() or (shim / name).read_bytes() != content
    ]
    if stale:
        detail = f"The plugin's files differ from this version's: {', '.join(stale)}."
        return Status.WARNING, detail, _reinstall(profile)
    return Status.OK, f"The engine starts with {command[0]} and speaks protocol {protocol}.", None


def _config(profile: Profile) -> Verdict:
    config = profile.config()
    detail = "\n".join(finding_lines([*config.faults, *config.notes]))
    if config.faults:
        remedy = f"Correct the dsh-ebb row in {profile.patch_file.path}. Until then nothing is removed."
        return Status.FAILED, detail, remedy
    if any(note.kind is Note.UNEVALUATED for note in config.notes):
        return Status.WARNING, detail, "Run `/shake status` in DSH, which reports a bad value."
    if config.notes:
        return Status.WARNING, detail, f"If you meant something else, edit {profile.patch_file.path}."
    return Status.OK, "The settings are valid.", None


def _originals(profile: Profile) -> Verdict:
    names = sorted({str(original_name(row)) for row in active_originals(profile)})
    if names:
        detail = f"Also enabled, with commands and tools named like ours: {', '.join(names)}."
        return Status.FAILED, detail, _reinstall(profile, " --replace")
    return Status.OK, "Neither dsh-shake nor dsh-ebbing-context is enabled.", None
