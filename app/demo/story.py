"""The whole story on the real host, with a scripted model in a temporary home."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from textwrap import indent

from dsh_ebb.api.session import open_session
from dsh_ebb.demo.anchors import anchors_in
from dsh_ebb.demo.driver import emit, filler
from dsh_ebb.demo.host import Host
from dsh_ebb.demo.model import ScriptedModel
from dsh_ebb.demo.wire import Call, Reply, Request
from dsh_ebb.domain.base.errors import EbbError, RefusedError
from dsh_ebb.domain.conversation.refs import REF
from dsh_ebb.setup.sdk import sdk_patch

_SESSION = "demo"
_TURNS = 12
_OUTPUT_CHARS = 14_000
_FACT = "the staging database listens on port 54329"


def run_demo(say: Callable[[str], None]) -> None:
    if not find_spec("deepseek_harness"):
        raise RefusedError("The demo needs DSH itself. In a clone of dsh-ebb, run `uv run dsh-ebb demo`.")
    with tempfile.TemporaryDirectory(prefix="dsh-ebb-demo-") as folder, ScriptedModel() as model:
        home = Path(folder)
        with Host(home, model, patches=[sdk_patch({"language": "en"}, folder=home / "plugin")]) as host:
            story = _Story(host, model, say)
            story.converse()
            story.shake_and_crash()
            story.read_back()
            story.shake_deep()
            story.compress()
            story.audit()


@dataclass(frozen=True)
class _Story:
    host: Host
    model: ScriptedModel
    say: Callable[[str], None]

    def converse(self) -> None:
        self.say("The host is the real DSH; only the model is scripted.\n\n1. A long conversation")
        for turn in range(1, _TURNS + 1):
            thought = filler(5000, 100 + turn) + (f"\nNote that {_FACT}." if turn == 2 else "")
            self.model.queue(
                Reply(reasoning=thought, calls=[emit(_OUTPUT_CHARS, seed=turn)]),
                Reply(f"Module {turn} is reviewed, and its tests pass."),
            )
            self.host.prompt(_SESSION, f"Review module {turn}.")
        self._note(f"{_TURNS} turns. The last request held {self._request.tokens:,} tokens.")

    def shake_and_crash(self) -> None:
        self.say("\n2. /shake, then a crash")
        self._command("/shake")
        self.host.kill()
        self.host.restart()
        self._note("The host is killed (kill -9) and started again.")
        self._command("/shake status")
        self._prompt_and_compare("Carry on.")

    def read_back(self) -> None:
        self.say("\n3. The model reads an original back")
        placeholder = self._request.results[0]
        [ref] = REF.findall(placeholder)
        self.model.queue(_call("shake_read", ref=ref))
        self.host.prompt(_SESSION, "What exactly did the first review print?")
        header, _, text = self._request.last_result.partition("\n")
        _require(text == filler(_OUTPUT_CHARS, 1), "the text that was read back differs")
        self._note(f"{placeholder}\n{header}\nOne call, checksum verified, identical to the original.")

    def shake_deep(self) -> None:
        self.say("\n4. /shake deep reaches reasoning and arguments too")
        self._command("/shake deep preview", paragraphs=1)
        self._command("/shake deep")
        self._prompt_and_compare("Carry on.")

    def compress(self) -> None:
        self.say("\n5. The model condenses old turns into a tier, and still finds a buried fact")

        def summarise(request: Request) -> Reply:
            summary = "Intent: review each module. Outcome: all are reviewed, and their tests pass."
            anchor = anchors_in(request.last_result)["l0"][-1]
            return _call("compress", l0={"title": "Module reviews", "summary": summary, "to": anchor})

        self.model.queue(_call("context_map"), summarise)
        self.host.prompt(_SESSION, "Tidy up your context.")
        self._command("/context-status", paragraphs=2)
        self.model.queue(_call("context_search", query="staging port"))
        self.host.prompt(_SESSION, "Which port does staging use?")
        _require(_FACT in self._request.last_result, "the fact was not found")
        self._note(f"One search for “staging port” gives the line: “{_FACT}”")

    def audit(self) -> None:
        self.say("\n6. The audit, replayed from the log")
        self.host.reopen(_SESSION)
        [log] = self.host.home.glob(f"sessions/*/{_SESSION}/*.jsonl")
        session = open_session(log)
        for done in session.operations:
            self._note(
                f"{done.kind:<11}{done.status:<11}by {done.actor:<7}{done.tokens_freed:>7,} tokens freed"
            )
        checked = session.verify()
        _require(checked.ok, "the log does not verify")
        self._note(f"DSH reopens the session, and all {checked.refs} refs in it read back.")

    @property
    def _request(self) -> Request:
        return self.model.requests[-1]

    def _prompt_and_compare(self, prompt: str) -> None:
        before = self._request.tokens
        self.host.prompt(_SESSION, prompt)
        after = self._request.tokens
        self._note(f"Next request: {before:,} → {after:,} tokens ({1 - after / before:.0%} smaller).")

    def _command(self, line: str, paragraphs: int = 1) -> None:
        result = self.host.command(_SESSION, line)
        _require(result.kind == "success", result.text)
        self._note(f"> {line}\n" + indent("\n".join(result.text.split("\n\n")[:paragraphs]), "  "))

    def _note(self, text: str) -> None:
        self.say(indent(text, "   "))


def _call(tool: str, **arguments: object) -> Reply:
    return Reply(calls=[Call(tool, arguments)])


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise EbbError(f"The demo failed: {otherwise}")
