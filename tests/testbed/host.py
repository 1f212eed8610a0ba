"""The demo's host, with the options and verbs that tests and benchmarks need."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from dsh_ebb.demo import host
from dsh_ebb.demo.driver import CommandResult, Turn
from dsh_ebb.demo.host import COMMANDS, MINIMAL, MODEL, PROVIDER, plugin_row
from dsh_ebb.domain.base.frozen import Frozen, Json
from tests.testbed import logs
from tests.testbed.model import ScriptedModel

VERBS = Path(__file__).with_name("verbs.mjs")


class ToolResult(Frozen):
    text: str
    """As the model reads it."""
    value: Any = None
    """As a program gets it."""
    is_error: bool
    elapsed_ms: float


class Surface(Frozen):
    """The nodes in order with the host's estimate of each, and its meter's total for the next request."""

    seqs: list[int]
    tokens: list[int]
    total_tokens: int


class Host(host.Host):
    """A host process on any profile.

    With a `window`, `max_tokens` and the `headroom` of the host's compaction each default to a twelfth of it.
    `commands=False` leaves it to a patch to give `sdk-minimal` that service. `images` are PNG files' bytes.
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
        super().__init__(home, model, patches=patches, timeout=timeout)
        self.model = model
        self.profile = profile
        self.cwd = (cwd or self.cwd).resolve()
        self.env = dict(env or {})
        self._emit = emit
        self._agent_options = {"provider": provider, "model": model_name}
        self._rows = [plugin_row("testbed-verbs", VERBS)]
        if window is not None:
            self._rows.append({"id": "llm-deepseek", "config": {"defaultContextWindow": window}})
            max_tokens = window // 12 if max_tokens is None else max_tokens
            headroom = window // 12 if headroom is None else headroom
        if max_tokens is not None:
            self._agent_options["maxTokens"] = max_tokens
        if headroom is not None:
            self._rows.append({"id": "compaction-basic", "config": {"headroomTokens": headroom}})
        if commands and profile == MINIMAL:
            self._rows.append(COMMANDS)
        if not upload_log:
            self._rows.append({"id": "session-log-deepseek", "config": {"enabled": False}})

    @property
    def pid(self) -> int:
        return self._process.pid

    def set_plugin(self, row_id: str, *, enabled: bool) -> None:
        """Unload or load a plugin row until the next start."""
        self.verb("plugin", row=row_id, enabled=enabled)

    # Conversation

    def prompt(self, session: str, text: str, *, images: Sequence[bytes] = ()) -> Turn:
        attachments = self.verb("admit", images=_encoded(images)) if images else []
        return Turn.model_validate(self.verb("prompt", session=session, text=text, attachments=attachments))

    def command(self, session: str, line: str, *, images: Sequence[bytes] = ()) -> CommandResult:
        attachments = [{"type": "image", **image} for image in _encoded(images)]
        return CommandResult.model_validate(
            self.verb("command", session=session, line=line, attachments=attachments)
        )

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

    def resume_in_sdk(self, session: str) -> None:
        """Open a stored session as an SDK program does. It then stays open until the host stops."""
        assert self._harness
        self._harness.resume_session(session)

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


def _encoded(images: Sequence[bytes]) -> list[Json]:
    return [{"mediaType": "image/png", "data": base64.b64encode(image).decode()} for image in images]
