"""DSH's agent loop in small, with the shim's hooks where DSH calls them, and the moves of a model."""

import json
import re
from dataclasses import dataclass
from uuid import uuid4

from dsh_ebb.demo.anchors import anchors_in
from tests.proof.oracle import words_of
from tests.proof.shim import rendering_of
from tests.support.script import ROUTE, Use, text
from tests.testbed import filler

REF = re.compile(r"shake:2:[0-9a-f]{12}")
OUR_TOOLS = ("shake_read", "context_search", "context_map", "compress")
MAX_TOKENS = 200
SUMMARY_CHARS = {"l0": 700, "l1": 450, "l2": 250, "l3": 40}
OVERFLOW = "CONTEXT_WINDOW_EXCEEDED"


@dataclass(frozen=True)
class Move:
    """One answer of the model, and what the host does around it."""

    uses: tuple = ()
    """Each is a `Use`, or a function that makes one from the visible messages."""
    say: str = ""
    think: str = ""
    host: str = ""
    """`prune` or `compact` before the step, an `overflow` of its request, or `overflows` of retries too."""


def ours(tool, **arguments):
    return Use("", tool, arguments)


def compress(deepest=3, reach=-1):
    """Copies its anchors from the last map in sight."""

    def use(visible):
        maps = [words for words in map(words_of, visible) if "What compress accepts now:" in words]
        keys = {
            key: {"title": key, "summary": filler(SUMMARY_CHARS[key], key)}
            | ({"to": to[reach]} if to else {})
            for key, to in anchors_in(maps[-1] if maps else "").items()
            if int(key[1]) <= deepest
        }
        return ours("compress", **keys)

    return use


def read_back(visible):
    refs = REF.findall("".join(map(words_of, visible)))
    return ours("shake_read", ref=refs[-1] if refs else "none")


class Agent:
    def __init__(self, shim, window):
        self.shim, self.window = shim, window

    def command(self, log, line):
        return self.shim.command(log, "shake", line)

    def prompt(self, log, words, moves=(), when_woken=()):
        """Run until idle. Turns that a crash left in the inbox come first."""
        log.follow_up(
            {"id": str(uuid4()), "role": "user", "content": [text(words)], "source": {"kind": "user"}}
        )
        prompts, woken = len(log.inbox), 0
        while log.inbox:
            is_prompt = log.inbox[0]["source"]["kind"] == "user"
            woken += not is_prompt
            assert woken <= prompts, "reminders keep waking the model"
            if not self._turn(log, moves if is_prompt else when_woken):
                break
        self.shim.idle(log)

    def _turn(self, log, moves):
        log.add("turn/start", {"turn": log.turn_number + 1})
        messages = log.claim()
        for move in [*moves, Move(say="Done.")]:
            if not self._step(log, messages, move):
                log.end_turn("error", error={"message": "too long", "code": OVERFLOW})
                return False
            messages = []
            if not move.uses:
                break
        self.shim.turn_stopping(log)
        log.end_turn("completed")
        return True

    def _step(self, log, claimed, move):
        messages, reply = self.shim.before_step(log, claimed)
        assert reply.get("error") or not log.oracle.open_shake, "a pending shake did not run"
        if move.host == "prune":
            log.prune()
        elif move.host == "compact":
            log.compact(keep=3)
        log.add("step/start", log.at | {"step": log.step_number + 1})
        if not log.oracle.surface:
            log.system_prompt()
        for message in messages:
            log.add("user/message", message, surfaceOp="append")
        if accepted := self._request(log, move.host):
            self._answer(log, move)
        log.add("step/end", log.at)
        return accepted

    def _request(self, log, trouble):
        if not any(row["type"] == "request/context" for row in log.rows):
            tools = [{"name": name, "description": "", "parameters": {}} for name in OUR_TOOLS]
            header = {"config": ROUTE | {"maxTokens": MAX_TOKENS}, "tools": tools}
            log.add("request/header", {"header": header, "reason": "initial"})
            log.add("request/context", ROUTE | {"contextWindow": self.window})
        compacted, overflows = False, trouble in ("overflow", "overflows")

        def compact_once():
            nonlocal compacted
            if compacted:
                return False
            log.prune()
            log.compact(keep=2)
            compacted = True
            return True

        for _ in range(10):
            assert not log.oracle.unpaired()
            if not overflows and log.oracle.tokens <= self.window:
                return True
            overflows = trouble == "overflows"
            if not self.shim.request_failed(log, OVERFLOW, compact_once):
                return False
        raise AssertionError("an overflow is retried without end")

    def _answer(self, log, move):
        uses = [use(log.oracle.visible) if callable(use) else use for use in move.uses]
        calls = [
            {"type": "tool-call", "id": f"call_{n}", "name": use.tool, "arguments": json.dumps(use.arguments)}
            for n, use in enumerate(uses)
        ]
        thoughts = [{"type": "reasoning", "text": move.think}] if move.think else []
        usage = {"inputTokens": log.oracle.tokens + 100, "outputTokens": 20}
        log.assistant(thoughts + ([text(move.say)] if move.say else []) + calls, usage)
        for call, use in zip(calls, uses, strict=True):
            log.add(
                "tool/call", log.at | {"callId": call["id"], "name": use.tool, "arguments": call["arguments"]}
            )
            output, failed = use.output, use.error
            if use.tool in OUR_TOOLS:
                reply = self.shim.tool(log, use.tool, use.arguments)
                output, failed = rendering_of(reply), reply.get("error", False)
            log.result(call["id"], [text(output)] if isinstance(output, str) else output, failed)
