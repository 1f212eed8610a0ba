"""Writes the events of a conversation as the host would, for tests that need exact content."""

import json
from dataclasses import dataclass, field
from uuid import uuid4

from tests.testbed import filler

ROUTE = {"provider": "deepseek-official", "model": "deepseek-v4-flash"}
IMAGE = {
    "type": "image",
    "attachment": {
        "attachmentId": "sha256:" + "a" * 64,
        "mediaType": "image/png",
        "bytes": 70,
        "width": 1,
        "height": 1,
    },
}


def text(value):
    return {"type": "text", "text": value}


@dataclass
class Use:
    """A tool call with its result: a text, or a list of blocks."""

    output: str | list
    tool: str = "read"
    arguments: dict = field(default_factory=lambda: {"file_path": "src/app.py"})
    error: bool = False


class Script:
    def __init__(self, rows=()):
        self.rows = list(rows)
        self.turn_number = max(
            (row["data"]["turn"] for row in self.rows if row["type"] == "turn/start"), default=0
        )
        self.step_number = 0
        self._prompt = None

    def add(self, kind, data, **envelope):
        seq = len(self.rows)
        self.rows.append(
            {"type": kind, "seq": seq, "time": 1_800_000_000_000 + seq, "data": data, **envelope}
        )
        return seq

    def turn(self, prompt, *steps, answer="Done."):
        """Each step is a `Use`, a list of parallel ones, or the keywords of `step`."""
        self.begin(prompt)
        for step in steps:
            if isinstance(step, dict):
                self.step(**step)
            else:
                self.step(uses=step if isinstance(step, list) else [step])
        self.step(say=answer)
        return self.end()

    def padding(self, tokens=4000):
        """A last turn that fills the protected tail."""
        return self.turn("Anything else?", answer=filler(tokens * 4, 999))

    def begin(self, prompt):
        self.turn_number, self.step_number, self._prompt = self.turn_number + 1, 0, prompt
        self.add("turn/start", {"turn": self.turn_number})
        return self

    def end(self):
        self.add("turn/end", {"turn": self.turn_number, "reason": {"kind": "completed"}})
        return self

    def step(self, uses=(), say="", think=""):
        self.step_number += 1
        at = {"turn": self.turn_number, "step": self.step_number}
        self.add("step/start", at)
        if (self.turn_number, self.step_number) == (1, 1):
            self._message(
                "system/message", at, "system", [text("You are an agent.")], {"kind": "system-prompt"}
            )
        if self._prompt is not None:
            self.user(self._prompt)
            self._prompt = None
        calls = [
            {"type": "tool-call", "id": f"call_{n}", "name": use.tool, "arguments": json.dumps(use.arguments)}
            for n, use in enumerate(uses)
        ]
        content = [{"type": "reasoning", "text": think}] * bool(think) + [text(say)] * bool(say) + calls
        self._message(
            "assistant/message", at | {"stream": []}, "assistant", content, {"kind": "model", **ROUTE}
        )
        for call, use in zip(calls, uses, strict=True):
            self.add(
                "tool/call", at | {"callId": call["id"], "name": use.tool, "arguments": call["arguments"]}
            )
            blocks = [text(use.output)] if isinstance(use.output, str) else use.output
            source, data = {"kind": "tool", "callId": call["id"]}, at | {"meta": {"lines": 3}}
            self._message(
                "tool/result", data, "tool", blocks, source, toolCallId=call["id"], isError=use.error
            )
        self.add("step/end", at)
        return self

    def user(self, content, kind="user", **source):
        blocks = [text(content)] if isinstance(content, str) else content
        message = {"id": str(uuid4()), "role": "user", "content": blocks, "source": {"kind": kind, **source}}
        return self.add("user/message", message, surfaceOp="append")

    def checkpoint(self, seqs, texts, compaction_id=None):
        """Another writer's summary of some surface nodes, between turns."""
        owner = {"compactionId": compaction_id or str(uuid4())}
        span = {
            "shadowedRange": {"start": seqs[0], "end": seqs[-1]},
            "shadowedSeqs": seqs,
            "shadowedTokenCount": 0,
        }
        start = self.add("compaction/start", owner | {"turn": None})
        self.add("compaction/summary", owner | span | ROUTE | {"summary": [text("summary")]})
        source = {"kind": "compact-checkpoint", **owner}
        message = {"id": str(uuid4()), "role": "user", "content": list(map(text, texts)), "source": source}
        over = {"op": "replace", "startSeq": seqs[0], "endSeq": seqs[-1]}
        seq = self.add("user/message", message, surfaceOp=over, sourceEventSeqs=[start, start + 1, *seqs])
        self.add("compaction/end", owner | {"turn": None})
        return seq

    def _message(self, kind, data, role, content, source, **fields):
        message = {"id": str(uuid4()), "role": role, "content": content, "source": source, **fields}
        return self.add(kind, data | {"message": message}, surfaceOp="append")


def shake_record(script, name, **fields):
    """A record of the shake `op`, which selects nothing."""
    policy = {
        "protectedTokens": 0,
        "toolTextMinTokens": 0,
        "assistantBlockMinTokens": 0,
        "protectedTools": [],
    }
    defaults = {
        "scheduled": {"mode": "plain", "trigger": "user", "policy": policy, "expectedTokens": 1234},
        "cancelled": {"cause": "user"},
        "failed": {"cause": "append"},
    }
    data = {"v": 1, "id": "op", **defaults.get(name, {}), **fields}
    return script.add(f"plugin:dsh-ebb/shake-{name}", data, ignorable=True)
