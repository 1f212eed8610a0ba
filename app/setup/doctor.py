"""Checks each thing that the plugin needs in order to work."""

import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from functools import partial
from pathlib import Path

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.settings.config import Note
from dsh_ebb.infra.dsh.bundle import (
    ENGINE_RECORD,
    PACKAGE,
    can_build_its_engine,
    engine_command,
    shim_files,
    shim_in,
)
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.infra.dsh.originals.profile import active_originals, original_names
from dsh_ebb.infra.dsh.probes import ProbeError, engine_protocol, host_abilities
from dsh_ebb.infra.dsh.profile import Profile, read_json
from dsh_ebb.infra.dsh.rows import LOG_FORMAT
from dsh_ebb.setup.install import lacks_commands


class Status(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


class Found(Enum):
    HOST_FITS = auto()
    NO_HOST = auto()
    HOST_DOWN = auto()
    OLDER_HOST = auto()
    NEWER_HOST = auto()
    NO_PLUGIN_RECORDS = auto()
    LOADED = auto()
    BAD_PROFILE = auto()
    BAD_FILE = auto()
    SWITCHED_OFF = auto()
    NOT_LOADED = auto()
    INSERTED_TWICE = auto()
    DISABLED = auto()
    NO_COMMANDS = auto()
    ENGINE_FITS = auto()
    NO_PLUGIN = auto()
    NOT_BUILT = auto()
    ENGINE_DOWN = auto()
    OTHER_PROTOCOL = auto()
    STALE_FILES = auto()
    VALID_SETTINGS = auto()
    BAD_SETTINGS = auto()
    UNEVALUATED_SETTINGS = auto()
    DOUBTFUL_SETTINGS = auto()
    NO_ORIGINALS = auto()
    ORIGINALS = auto()


@dataclass(frozen=True)
class Check:
    status: Status
    found: Found
    facts: tuple[object, ...] = ()


def diagnose(home: Home, profile_name: str, dsh: str | None = None) -> dict[str, Check]:
    """The checks by name. It writes nothing in the home. `dsh` is the host, if not the one on PATH."""
    checks = {"host": _host(dsh)}
    try:
        profile = Profile(home, profile_name)
    except (RefusedError, OSError) as error:
        return checks | {"profile": Check(Status.FAILED, Found.BAD_PROFILE, (error,))}
    examinations: dict[str, Callable[[Profile], Check]] = {
        "profile": _entry,
        "engine": partial(_engine, home),
        "config": _config,
        "originals": _originals,
    }
    return checks | {name: _check(examine, profile) for name, examine in examinations.items()}


def _check(examine: Callable[[Profile], Check], profile: Profile) -> Check:
    try:
        return examine(profile)
    except (RefusedError, OSError) as error:
        return Check(Status.FAILED, Found.BAD_FILE, (error,))


def _host(dsh: str | None) -> Check:
    # The Python SDK puts its `dsh` beside the interpreter, where PATH may not lead.
    command = shutil.which(dsh or "dsh") or dsh or shutil.which("dsh", path=Path(sys.executable).parent)
    if command is None:
        return Check(Status.WARNING, Found.NO_HOST)
    try:
        host = host_abilities(command)
    except (ProbeError, OSError) as error:
        return Check(Status.FAILED, Found.HOST_DOWN, (command, error))
    facts = host.version, command, host.log_format, LOG_FORMAT
    if host.log_format != LOG_FORMAT:
        is_newer = (host.log_format or 0) > LOG_FORMAT
        return Check(Status.FAILED, Found.NEWER_HOST if is_newer else Found.OLDER_HOST, facts)
    if not host.has_plugin_records:
        return Check(Status.FAILED, Found.NO_PLUGIN_RECORDS, facts)
    return Check(Status.OK, Found.HOST_FITS, facts)


def _entry(profile: Profile) -> Check:
    rows = [row for row in profile.rows() if row.id == PACKAGE]
    if not rows:
        found = Found.SWITCHED_OFF if profile.is_switched_off else Found.NOT_LOADED
        return Check(Status.FAILED, found, (profile.folder,))
    if len(rows) > 1:
        return Check(Status.FAILED, Found.INSERTED_TWICE, ([row.inserted_in for row in rows],))
    if not rows[0].enabled:
        file, _ = rows[0].last_mention
        return Check(Status.FAILED, Found.DISABLED, (file.path,))
    if lacks_commands(profile):
        return Check(Status.WARNING, Found.NO_COMMANDS)
    return Check(Status.OK, Found.LOADED, (profile.folder,))


def _engine(home: Home, profile: Profile) -> Check:
    idle_copy = profile.package_folder(PACKAGE) if profile.is_switched_off else None
    package = next((row.folder for row in profile.rows() if row.id == PACKAGE), idle_copy)
    if package is None:
        return Check(Status.WARNING, Found.NO_PLUGIN)
    shim = shim_in(package)
    command = _engine_command(home, package)
    if not command:
        return Check(Status.WARNING, Found.NOT_BUILT)
    try:
        protocol = engine_protocol(command)
    except ProbeError as error:
        return Check(Status.FAILED, Found.ENGINE_DOWN, (command[0], error))
    expected = read_json(shim / "manifest.json").get("protocol")
    if protocol != expected:
        return Check(Status.FAILED, Found.OTHER_PROTOCOL, (protocol, expected))
    stale = [
        name
        for name, content in shim_files().items()
        if not (shim / name).exists() or (shim / name).read_bytes() != content
    ]
    if stale:
        return Check(Status.WARNING, Found.STALE_FILES, (stale,))
    return Check(Status.OK, Found.ENGINE_FITS, (command[0], protocol))


def _engine_command(home: Home, package: Path) -> list[str] | None:
    """What the plugin starts, or None if it will first have to find or build an engine."""
    record = shim_in(package) / ENGINE_RECORD
    recorded = engine_command(str(read_json(record).get("python"))) if record.exists() else None
    if not can_build_its_engine(package):
        return recorded or [shutil.which(PACKAGE) or PACKAGE, "engine"]
    found = read_json(home.last_engine_record).get("command") if home.last_engine_record.exists() else None
    return next((command for command in (recorded, found) if command and shutil.which(command[0])), recorded)


def _config(profile: Profile) -> Check:
    config = profile.config()
    facts = config, profile.patch_file.path
    if config.faults:
        return Check(Status.FAILED, Found.BAD_SETTINGS, facts)
    if any(note.kind is Note.UNEVALUATED for note in config.notes):
        return Check(Status.WARNING, Found.UNEVALUATED_SETTINGS, facts)
    if config.notes:
        return Check(Status.WARNING, Found.DOUBTFUL_SETTINGS, facts)
    return Check(Status.OK, Found.VALID_SETTINGS)


def _originals(profile: Profile) -> Check:
    if names := original_names(active_originals(profile)):
        return Check(Status.FAILED, Found.ORIGINALS, (names,))
    return Check(Status.OK, Found.NO_ORIGINALS)
