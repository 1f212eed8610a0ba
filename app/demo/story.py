"""The whole story on the real host, with a scripted model in a temporary home."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from textwrap import fill

from dsh_ebb.api.session import Session, open_session
from dsh_ebb.demo.anchors import anchors_in
from dsh_ebb.demo.driver import emit, filler
from dsh_ebb.demo.host import Host
from dsh_ebb.demo.model import ScriptedModel
from dsh_ebb.demo.wire import Call, Reply, Request
from dsh_ebb.domain.base.errors import EbbError, RefusedError
from dsh_ebb.domain.conversation.markers import OPENING
from dsh_ebb.domain.conversation.refs import REF
from dsh_ebb.setup.sdk import sdk_patch

_SESSION = "demo"
_TURNS = 16
_PINNED_TURN = 13
_OUTPUT_CHARS = 14_000
_PORT = "Note that the staging database listens on port 54329."
_OWNER = "Note that the billing module is owned by the Lisbon team."
_NOTES_BY_TURN = {2: _PORT, 11: _OWNER}
_COLUMNS = 100

_WINDOW = 64_000
# DSH's default room for an answer and for a summary would each take up such a small window.
_SMALL_WINDOW = [
    {"id": "llm-deepseek", "config": {"defaultContextWindow": _WINDOW, "maxTokens": _WINDOW // 12}},
    {"id": "compaction-basic", "config": {"headroomTokens": _WINDOW // 12}},
]


def run_demo(say: Callable[[str], None]) -> None:
    if not find_spec("deepseek_harness"):
        raise RefusedError("The demo needs DSH itself. In a clone of dsh-ebb, run `uv run dsh-ebb demo`.")
    with tempfile.TemporaryDirectory(prefix="dsh-ebb-demo-") as folder, ScriptedModel() as model:
        home = Path(folder)
        plugin = sdk_patch({"language": "en"}, folder=home / "plugin")
        with Host(home, model, patches=[*_SMALL_WINDOW, plugin]) as host:
            say("The host is the real DSH; only the model is scripted.")
            story = _Story(host, model, say)
            story.work_unattended()
            story.show_what_it_did()
            story.recall()
            story.pin_shake_and_crash()
            story.undo()
            story.summarise()
            story.audit()


@dataclass(frozen=True)
class _Story:
    host: Host
    model: ScriptedModel
    say: Callable[[str], None]

    def work_unattended(self) -> None:
        self.say(f"\n1. It works unattended: {_TURNS} turns in a window of {_WINDOW:,} tokens")
        for turn in range(1, _TURNS + 1):
            thought = f"{filler(5000, 100 + turn)}\n{_NOTES_BY_TURN.get(turn, '')}"
            self.model.queue(
                Reply(reasoning=thought, calls=[emit(_OUTPUT_CHARS, seed=turn)]),
                Reply(_answer_in(turn)),
            )
            self.host.prompt(_SESSION, f"Review module {turn}.")
        done = [(operation.actor, operation.reason) for operation in self._stored().operations]
        _require(done == [("auto", "rescue")], f"one rescue was expected, and the log holds {done}")
        sizes = [request.tokens for request in self.model.requests]
        peak = sizes.index(max(sizes))
        self._note(f"Requests grew to {sizes[peak]:,} tokens, and the next held {sizes[peak + 1]:,}.")
        self._note("No command was typed, and DSH pruned and summarised nothing.")

    def show_what_it_did(self) -> None:
        self.say("\n2. It shows what it did")
        self._command("/shake status", lines=2)
        self._note("In the place of turn 1's work, the model sees:")
        self._quote(self._first_excerpt)

    def recall(self) -> None:
        self.say("\n3. One call gives a past detail back")
        self._search("Which port does staging use?", "staging port", _PORT)
        *_, call_ref = REF.findall(self._first_excerpt)
        page = self._ask("What exactly did the first review print?", "shake_read", ref=call_ref)
        _require(_output_of(1) in page, "the text that was read back differs")
        self._quote(f"All {_OUTPUT_CHARS:,} characters of turn 1's output, identical to the original.")

    def pin_shake_and_crash(self) -> None:
        self.say("\n4. You can overrule it, and a crash loses nothing")
        self._command(f"/shake pin T{_PINNED_TURN}")
        self._command("/shake")
        self.host.kill()
        self.host.restart()
        self._note("DSH is killed (kill -9) and started again.")
        self._carry_on()
        _require(_output_of(_PINNED_TURN) in self._request.results, "the pinned output is gone")

    def undo(self) -> None:
        self._command("/shake undo")
        self._carry_on()

    def summarise(self) -> None:
        self.say("\n5. The model summarises old turns, and the originals stay within reach")

        def compress(request: Request) -> Reply:
            summary = "Intent: review each module. Outcome: all are reviewed, and their tests pass."
            anchor = anchors_in(request.last_result)["l0"][-1]
            return _call("compress", l0={"title": "Module reviews", "summary": summary, "to": anchor})

        self.model.queue(_call("context_map"), compress)
        self._carry_on("Tidy up your context.")
        self._search("Who owns billing?", "billing owner", _OWNER)

    def audit(self) -> None:
        self.say("\n6. The audit, replayed from DSH's log")
        self.host.reopen(_SESSION)
        session = self._stored()
        for done in session.operations:
            self._note(f"{done.kind:<11}by {done.actor:<7}{-done.tokens_freed:>+8,} tokens")
        checked = session.verify()
        _require(checked.ok, "the log does not verify")
        self._note(f"DSH reopens the session, and all {checked.refs} refs in it read back.")

    @property
    def _request(self) -> Request:
        return self.model.requests[-1]

    @property
    def _first_excerpt(self) -> str:
        text = self._request.text
        return text[text.index(OPENING) : text.index(_answer_in(1))]

    def _stored(self) -> Session:
        self.host.flush(_SESSION)
        [log] = self.host.home.glob(f"sessions/*/{_SESSION}/*.jsonl")
        return open_session(log)

    def _ask(self, prompt: str, tool: str, **arguments: str) -> str:
        """Has the model answer with one call, and gives its result."""
        self.model.queue(_call(tool, **arguments))
        self.host.prompt(_SESSION, prompt)
        self._note(" ".join([tool, *(f'{name}="{value}"' for name, value in arguments.items())]))
        return self._request.last_result

    def _search(self, prompt: str, query: str, fact: str) -> None:
        """Shows the hit's source and the line that matters, without the filler around it."""
        lines = self._ask(prompt, "context_search", query=query).splitlines()
        _require(fact in lines, f"a search for “{query}” did not find the fact")
        source = [line for line in lines[: lines.index(fact)] if REF.search(line)][-1]
        self._quote(f"{source}\n… {fact}")

    def _carry_on(self, prompt: str = "Carry on.") -> None:
        before = self._request.tokens
        self.host.prompt(_SESSION, prompt)
        whole = [f"T{turn}" for turn in range(1, _TURNS + 1) if _output_of(turn) in self._request.results]
        sizes = f"{before:,} → {self._request.tokens:,} tokens"
        self._note(f"Next request: {sizes}. Outputs in full: {', '.join(whole) or 'none'}.")

    def _command(self, line: str, lines: int = 1) -> None:
        result = self.host.command(_SESSION, line)
        _require(result.kind == "success", result.text)
        self._note(f"> {line}")
        self._quote("\n".join(result.text.splitlines()[:lines]))

    def _quote(self, text: str) -> None:
        self._note(text, margin="     ")

    def _note(self, text: str, margin: str = "   ") -> None:
        for line in text.splitlines():
            self.say(fill(line, _COLUMNS, initial_indent=margin, subsequent_indent=margin))


def _output_of(turn: int) -> str:
    return filler(_OUTPUT_CHARS, turn)


def _answer_in(turn: int) -> str:
    return f"Module {turn} is reviewed, and its tests pass."


def _call(tool: str, **arguments: object) -> Reply:
    return Reply(calls=[Call(tool, arguments)])


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise EbbError(f"The demo failed: {otherwise}")
