"""Short questions to the two programs that a profile depends on: the engine and DSH."""

import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from tempfile import TemporaryDirectory

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.infra.dsh.bundle import SHIM_FOLDER, write_files

TIMEOUT_SECONDS = 60


class ProbeFault(Enum):
    FAILED = auto()
    SILENT_EXIT = auto()
    TIMED_OUT = auto()
    NOT_AN_ENGINE = auto()
    NOT_DSH = auto()


@dataclass
class ProbeError(RefusedError):
    fault: ProbeFault
    detail: object = None


class HostAbilities(Frozen):
    version: str
    log_format: int | None = None
    has_plugin_records: bool


def engine_protocol(command: Sequence[str]) -> int:
    """Start an engine and return its protocol version."""
    answer = _run(command, '{"op":"hello","id":1}\n')
    try:
        return int(json.loads(answer)["protocol"])
    except (ValueError, LookupError, TypeError) as error:
        raise ProbeError(ProbeFault.NOT_AN_ENGINE) from error


def host_abilities(dsh: str) -> HostAbilities:
    """Start DSH in a scratch home with one plugin, which reports and exits. No model or service is loaded."""
    row = {"id": "probe", "name": str(SHIM_FOLDER / "probe.mjs")}
    profile = {
        "package.json": {"name": "probe", "dsh": {"profile": {"bundles": []}}},
        "cordis.patch.yml": [{"insert": [row]}],
    }
    with TemporaryDirectory(prefix="dsh-ebb-") as home:
        write_files(
            Path(home, "profiles", "probe"),
            {name: json.dumps(content, ensure_ascii=False).encode() for name, content in profile.items()},
        )
        environment = {"DSH_HOME": home, "DSH_TELEMETRY_MODE": "DISABLED"}
        version = _run([dsh, "--version"], environment=environment).strip()
        answer = _run([dsh, "--profile", "probe"], environment=environment)
    try:
        return HostAbilities.model_validate({"version": version, **json.loads(answer)})
    except (ValueError, TypeError) as error:
        raise ProbeError(ProbeFault.NOT_DSH) from error


def _run(command: Sequence[str], request: str = "", environment: Mapping[str, str] | None = None) -> str:
    try:
        done = subprocess.run(
            command,
            input=request,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env={**os.environ, **(environment or {})},
            timeout=TIMEOUT_SECONDS,
        )
    except OSError as error:
        raise ProbeError(ProbeFault.FAILED, error) from error
    except subprocess.TimeoutExpired as error:
        raise ProbeError(ProbeFault.TIMED_OUT) from error
    if done.returncode:
        if last_words := done.stderr.strip().rpartition("\n")[2]:
            raise ProbeError(ProbeFault.FAILED, last_words)
        raise ProbeError(ProbeFault.SILENT_EXIT, done.returncode)
    return done.stdout
