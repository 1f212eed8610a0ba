"""The real host in a home of its own, talking to a scripted model."""

import base64
import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.testbed import driver, logs
from dsh_ebb.testbed.driver import CommandResult, HostError, Surface, ToolResult, Turn
from dsh_ebb.testbed.model import ScriptedModel

if TYPE_CHECKING:
    from deepseek_harness import DeepSeekHarness

MINIMAL = "sdk-minimal"
PROVIDER = "deepseek-official"
MODEL = "deepseek-v4-flash"


def plugin_row(row_id: str, module: Path | str, config: Json | None = None) -> Json:
    """A patch row that loads a plugin from a file or from one of the host's packages."""
    return {"insert": [{"id": row_id, "name": str(module), "config": config or {}}]}


class Host:
    """A host process. Its methods may be called from several threads, and open a stored session as needed.

    `patches` are rows or patch files, applied after ours. With a `window`, `max_tokens` and the `headroom`
    of the host's compaction each default to a twelfth of it. `commands=False` leaves it to a patch to give
    `sdk-minimal` that service. `timeout` is in seconds, for each verb.
    """

    def __init__(
        self,
        home: Path,
        model: ScriptedModel,
        profile: str = MINIMAL,
        *,
        patches: Iterable[Json | Path | str] = (),
        window: int | None = None,
        max_tokens: int | None = None,
        headroom: int | None = None,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        provider: str = PROVIDER,
        model_name: str = MODEL,
        commands: bool = True,
        emit: bool = True,
        upload_log: bool = True,
        timeout: float = 60,
    ) -> None:
        self.home = home.resolve()
        self.cwd = (cwd or home / "workspace").resolve()
        self.model = model
        self.profile = profile
        self.patches = list(patches)
        self.env = dict(env or {})
        self.timeout = timeout
        self._emit = emit
        self._harness: DeepSeekHarness | None = None
        self._agent_options: Json = {"provider": provider, "model": model_name}
        self._rows: list[Json] = []
        if window is not None:
            self._rows.append({"id": "llm-deepseek", "config": {"defaultContextWindow": window}})
            max_tokens = window // 12 if max_tokens is None else max_tokens
            headroom = window // 12 if headroom is None else headroom
        if max_tokens is not None:
            self._agent_options["maxTokens"] = max_tokens
        if headroom is not None:
            self._rows.append({"id": "compaction-basic", "config": {"headroomTokens": headroom}})
        if commands and profile == MINIMAL:
            self._rows.append(plugin_row("commands", "@deepseek-ai/dsh-commands"))
        if not upload_log:
            self._rows.append({"id": "session-log-deepseek", "config": {"enabled": False}})

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    # The process

    def start(self) -> None:
        # Imported late: the SDK is an extra, and the rest of this package works without it.
        from deepseek_harness import DeepSeekHarness

        self.cwd.mkdir(parents=True, exist_ok=True)
        self._scratch = Path(tempfile.mkdtemp(prefix="dsh-ebb-testbed-"))
        self._address_file = self._scratch / "address.json"
        self._harness = DeepSeekHarness(
            profile=self.profile,
            dsh_home=str(self.home),
            cwd=str(self.cwd),
            patches=self._patch_files(),
            base_url=self.model.url,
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
    def pid(self) -> int:
        return self._process.pid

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

    def set_plugin(self, row_id: str, *, enabled: bool) -> None:
        """Unload or load a plugin row until the next start."""
        self.verb("plugin", row=row_id, enabled=enabled)

    # Conversation

    def prompt(self, session: str, text: str, *, images: Sequence[bytes] = ()) -> Turn:
        """Send a prompt, with any PNG images, and wait until the session and its subagents are idle."""
        return Turn.model_validate(self.verb("prompt", session=session, text=text, images=_encoded(images)))

    def command(self, session: str, line: str, *, images: Sequence[bytes] = ()) -> CommandResult:
        result = self.verb("command", session=session, line=line, images=_encoded(images))
        return CommandResult.model_validate(result)

    def tool(self, session: str, name: str, args: Json | None = None) -> ToolResult:
        """Call a tool as the session's agent, through the host's pipeline. The call is not logged."""
        return ToolResult.model_validate(self.verb("tool", session=session, name=name, args=args or {}))

    def abort(self, session: str) -> None:
        """Press the stop button."""
        self.verb("abort", session=session)

    def prune(self, session: str) -> None:
        """Have the host's pruner run before the session's next step."""
        self.verb("prune", session=session)

    def deny_tools(self, *names: str, session: str | None = None) -> None:
        """Hide tools from one session until it closes or, by default, from every later subagent."""
        self.verb("restrict", session=session, filter={"deny": names})

    # Sessions

    def open(self, session: str) -> None:
        """Resume a stored session, or begin a new one."""
        self.verb("open", session=session, create=True)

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

    def fork(self, session: str, child: str, at: int | None = None) -> None:
        """Give `child` the events up to and including seq `at`, or all of them."""
        self.verb("fork", session=session, child=child, at=at)

    def events(self, session: str, start: int = 0) -> list[Json]:
        return list(self.verb("events", session=session, start=start))

    def surface(self, session: str) -> Surface:
        return Surface.model_validate(self.verb("surface", session=session))

    # Stored logs

    def log_path(self, session: str) -> Path:
        return logs.log_path(self.home, session, self.cwd, compressed=self._compressed)

    def store(self, session: str, rows: Iterable[Json], header: Json | None = None) -> Path:
        """Write events as a stored session of this host."""
        return logs.write_log(
            self.home, session, rows, cwd=self.cwd, compressed=self._compressed, header=header
        )

    def judge(self, *sessions: str) -> dict[str, str]:
        """For each stored log, `ok` or the error that reopening it would give. Nothing is written.

        It makes no request, so it passes a log that opens and then fails each turn, as when a call has been
        parted from its result.
        """
        return dict(zip(sessions, self.verb("judge", sessions=sessions), strict=True))

    @property
    def _compressed(self) -> bool:
        return self.profile != MINIMAL

    @property
    def _process(self) -> "subprocess.Popen[str]":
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


def _encoded(images: Sequence[bytes]) -> list[Json]:
    return [{"mediaType": "image/png", "data": base64.b64encode(image).decode()} for image in images]
