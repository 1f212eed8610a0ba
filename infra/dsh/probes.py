"""Short questions to the two programs that a profile depends on: the engine and DSH."""

import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.infra.dsh.bundle import SHIM_FOLDER, write_files

_TIMEOUT_SECONDS = 60


class HostAbilities(Frozen):
    version: str
    log_format: int | None = None
    has_plugin_records: bool


def engine_command(python: Path | str) -> list[str]:
    """The command that the shim runs."""
    return [str(python), "-I", "-X", "utf8", "-m", "dsh_ebb.engine"]


def engine_protocol(command: Sequence[str]) -> int:
    """Start an engine and return its protocol version. The error is the bare cause."""
    answer = _run(command, '{"op":"hello","id":1}\n')
    try:
        return int(json.loads(answer)["protocol"])
    except (ValueError, LookupError, TypeError) as error:
        raise RefusedError("it did not answer as an engine") from error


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
        raise RefusedError("it did not answer as DSH") from error


def _run(command: Sequence[str], request: str = "", environment: Mapping[str, str] | None = None) -> str:
    try:
        done = subprocess.run(
            command,
            input=request,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env={**os.environ, **(environment or {})},
            timeout=_TIMEOUT_SECONDS,
        )
    except OSError as error:
        raise RefusedError(str(error)) from error
    except subprocess.TimeoutExpired as error:
        raise RefusedError(f"it did not answer within {_TIMEOUT_SECONDS} s") from error
    if done.returncode:
        raise RefusedError(done.stderr.strip().rpartition("\n")[2] or f"it exited with {done.returncode}")
    return done.stdout
