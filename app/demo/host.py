"""The real host in a home of its own, talking to a scripted model."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

lazy from deepseek_harness import DeepSeekHarness

from dsh_ebb.demo import driver
from dsh_ebb.demo.driver import CommandResult, HostError, Turn
from dsh_ebb.demo.model import ScriptedModel
from dsh_ebb.domain.base.frozen import Json

MINIMAL = "sdk-minimal"
PROVIDER = "deepseek-official"
MODEL = "deepseek-v4-flash"


def plugin_row(row_id: str, module: Path | str, config: Json | None = None) -> Json:
    """A patch row that loads a plugin from a file or from one of the host's packages."""
    return {"insert": [{"id": row_id, "name": str(module), "config": config or {}}]}


COMMANDS = plugin_row("commands", "@deepseek-ai/dsh-commands")
"""Slash commands, which `sdk-minimal` lacks."""


class Host:
    """A host process. Its methods may be called from several threads, and open a stored session as needed.

    `patches` are rows or patch files, applied after ours. `timeout` is in seconds, for each verb.
    """

    def __init__(
        self,
        home: Path,
        model: ScriptedModel,
        *,
        patches: Iterable[Json | Path | str] = (),
        timeout: float = 60,
    ) -> None:
        self.home = home.resolve()
        self.cwd = self.home / "workspace"
        self.profile = MINIMAL
        self.patches = list(patches)
        self.env: dict[str, str] = {}
        self.timeout = timeout
        self._model_url = model.url
        self._emit = True
        self._agent_options: Json = {"provider": PROVIDER, "model": MODEL}
        self._rows = [COMMANDS]
        self._harness: DeepSeekHarness | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    # The process

    def start(self) -> None:
        self.cwd.mkdir(parents=True, exist_ok=True)
        self._scratch = Path(tempfile.mkdtemp(prefix="dsh-ebb-testbed-"))
        self._address_file = self._scratch / "address.json"
        self._harness = DeepSeekHarness(
            profile=self.profile,
            dsh_home=str(self.home),
            cwd=str(self.cwd),
            patches=self._patch_files(),
            base_url=self._model_url,
            api_key="scripted",
            env={"DSH_PERMISSION_MODE": "danger-full-access", **self.env, "DSH_TELEMETRY_MODE": "DISABLED"},
            initialize_timeout_seconds=self.timeout,
            shutdown_timeout_seconds=10,
        )
        try:
            self._harness.start()
        except BaseException:
            self.stop()
            raise
        # The SDK would otherwise keep every event of every session for ever.
        self._notifications = self._harness.client.subscribe_notifications()

    def stop(self) -> None:
        """Shut down in good order, which saves every session."""
        if self._harness is not None:
            self._harness.close()
            self._harness = None
            shutil.rmtree(self._scratch)

    def kill(self) -> None:
        """Crash the host: whatever it has not flushed is lost."""
        process = self._process
        process.kill()
        process.wait()

    def restart(self) -> None:
        """Start again, killed or not, with `patches` and `env` as they now stand."""
        self.stop()
        self.start()

    @property
    def stderr(self) -> str:
        """The last lines that the host wrote there."""
        return "\n".join(self._harness.client._stderr_lines.copy()) if self._harness else ""

    def verb(self, verb: str, /, **args: object) -> Any:
        """Run any verb of the driver, including one that another plugin added."""
        try:
            return driver.call(self._address_file, verb, args, self.timeout)
        except HostError as error:
            if self.stderr:
                error.add_note(f"The host's stderr:\n{self.stderr}")
            raise
        finally:
            # Draining fails once the host is gone, which the call itself reports.
            with suppress(Exception):
                self._notifications.drain(lambda _: None)

    # Conversation

    def prompt(self, session: str, text: str) -> Turn:
        """Send a prompt, and wait until the session and its subagents are idle."""
        return Turn.model_validate(self.verb("prompt", session=session, text=text))

    def command(self, session: str, line: str) -> CommandResult:
        return CommandResult.model_validate(self.verb("command", session=session, line=line))

    # Sessions

    def close(self, session: str) -> None:
        """Dispose of the session's agent, which saves the log and frees its lock."""
        self.verb("close", session=session)

    def reopen(self, session: str) -> None:
        """Save, close and resume from the file. Raises `HostError` if the host refuses the log."""
        self.flush(session)
        self.close(session)
        self.verb("open", session=session, create=False)

    def flush(self, session: str) -> bool:
        return bool(self.verb("flush", session=session))

    @property
    def _process(self) -> subprocess.Popen[str]:
        process = self._harness.client._proc if self._harness else None
        if process is None:
            raise HostError("The host is not running. Call start() first.")
        return process

    def _patch_files(self) -> tuple[str, ...]:
        config = {
            "addressFile": str(self._address_file),
            "cwd": str(self.cwd),
            "emit": self._emit,
            "agentOptions": self._agent_options,
        }
        files = []
        ours = [*self._rows, plugin_row("testbed-driver", driver.PLUGIN, config)]
        for index, patch in enumerate([*ours, *self.patches]):
            if isinstance(patch, dict):
                file = self._scratch / f"patch-{index}.json"
                file.write_text(json.dumps([patch]), encoding="utf-8")
                patch = file
            files.append(str(patch))
        return tuple(files)
