"""Seeded coding sessions of any size, in the host's log format."""

import uuid
from collections import Counter
from dataclasses import dataclass
from random import Random

from dsh_ebb.demo.host import MODEL, PROVIDER
from dsh_ebb.demo.wire import OVERHEAD, compact, estimate
from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.infra.dsh.rows import LOG_FORMAT
from tests.testbed.corpus import Corpus
from tests.testbed.logs import DELIVERY

MIX = {"result": 46, "reasoning": 40, "tool-call": 9, "text": 4}
"""Percent of characters in six public DeepSeek sessions. The last two are arguments and answers."""

START_TIME = 1_790_000_000_000
LARGEST_RESULT = 48_000
"""In characters. The host cuts a longer result before logging it."""

TOOLS = [
    {"name": name, "description": f"The {name} tool.", "parameters": {"type": "object", "properties": {}}}
    for name in ("bash", "edit", "grep", "read", "write")
]
ROUTE = {"provider": PROVIDER, "model": MODEL}


def generate(
    tokens: int, seed: int = 0, *, window: int = 1_000_000, max_tokens: int = 256_000, chinese: float = 0.1
) -> list[Json]:
    """The events of a session of whole turns, whose surface the host prices at about `tokens`.

    `chinese` is the share of prose passages that are in Chinese, with emoji. Store the events with
    `Host.store`, and give that host a window they fit in, or it will compact them at the next turn.
    """
    session = _Session(Random(seed), chinese, window, max_tokens)
    while session.tokens < tokens:
        session.add_turn(tokens)
    return session.rows


@dataclass(frozen=True)
class _Use:
    """A tool call and its outcome."""

    name: str
    arguments: Json
    result: str
    meta: Json | None = None
    failed: bool = False


class _Session:
    """Results are drawn with a long tail, and everything else is sized to keep up the mix."""

    def __init__(self, random: Random, chinese: float, window: int, max_tokens: int) -> None:
        self.rows: list[Json] = []
        self.tokens = 0
        self._random = random
        self._corpus = Corpus(random, chinese)
        self._window = window
        self._max_tokens = max_tokens
        self._written: Counter[str] = Counter()
        self._time = START_TIME
        self._cached = 0
        self._turn = 0
        self._step = 0

    def add_turn(self, limit: int) -> None:
        self._turn += 1
        self._step = 0
        prompt = self._message("user", [_text(self._corpus.prose(self._size(120)))], {"kind": "user"})
        inbox = {"target": "next-turn", "start": 0}
        self._add("agent/inbox/spliced", inbox | {"inserted": [prompt]})
        self._add("turn/start", {"turn": self._turn})
        self._add("agent/inbox/spliced", inbox | {"removedCount": 1, "inserted": []})
        self._start_step()
        self._add_prompt(prompt)
        for _ in range(1 + int(self._random.expovariate(1 / 10))):
            room = (limit - self.tokens) * 4 * MIX["result"] / 100
            if room <= 0:
                break
            [parallel] = self._random.choices((1, 2, 3), (80, 15, 5))
            narration = self._corpus.prose(80) if self._random.random() < 0.4 else ""
            self._finish_step(narration, [self._use(room / parallel) for _ in range(parallel)])
            self._start_step()
        self._finish_step(self._answer(), [])
        self._add("turn/end", {"turn": self._turn, "reason": {"kind": "completed"}})

    def _add_prompt(self, prompt: Json) -> None:
        if self._turn == 1:
            system = self._message("system", [_text("You are a coding agent.")], {"kind": "system-prompt"})
            # A system message is priced without the overhead of its block.
            self.tokens -= OVERHEAD
            self._add("system/message", self._in_step(message=system), surfaceOp="append")
        self._add("user/message", prompt, surfaceOp="append")
        if self._turn == 1:
            header = {"config": ROUTE | {"maxTokens": self._max_tokens}, "tools": TOOLS}
            self._add("request/header", {"header": header, "reason": "initial"})
            self._add("request/context", ROUTE | {"contextWindow": self._window})

    def _start_step(self) -> None:
        self._step += 1
        self._add("step/start", self._in_step())

    def _finish_step(self, text: str, uses: list[_Use]) -> None:
        delivered = {"sessionId": "generated", "sessionFormatVersion": LOG_FORMAT}
        self._add(DELIVERY, delivered | {"throughSeq": len(self.rows) - 1})
        calls = [
            {"type": "tool-call", "id": self._id(), "name": use.name, "arguments": compact(use.arguments)}
            for use in uses
        ]
        reasoning = self._corpus.prose(self._owed("reasoning") * (self._random.random() if uses else 1))
        self._add_reply([{"type": "reasoning", "text": reasoning}, *([_text(text)] if text else []), *calls])
        for call, use in zip(calls, uses, strict=True):
            self._add_result(call, use)
        self._add("step/end", self._in_step())

    def _add_reply(self, blocks: list[Json]) -> None:
        for block in blocks:
            self._written[block["type"]] += len(_payload(block))
        replay = {
            "response": {"kind": "deepseek-messages", "version": 1, "model": MODEL},
            "blocks": [{"type": block["type"]} for block in blocks],
        }
        sent = self.tokens
        message = self._message("assistant", blocks, {"kind": "model", **ROUTE, "replayState": replay})
        total = self.tokens + estimate(compact(TOOLS)) + OVERHEAD
        output = self.tokens - sent
        usage = {"inputTokens": total - output - self._cached, "cacheReadTokens": self._cached}
        usage |= {"outputTokens": output, "totalTokens": total}
        self._cached = total
        stream = [self._chunks(index, block) for index, block in enumerate(blocks)]
        data = self._in_step(message=message, usage=usage, stream=stream)
        self._add("assistant/message", data, surfaceOp="append")

    def _chunks(self, index: int, block: Json) -> Json:
        """The stream repeats each block once. The host also repeats it where the block ends."""
        chunks = {"type": f"{block['type']}-chunks", "time0": self._time, "index": index, "dt": []}
        if block["type"] == "tool-call":
            return chunks | {"id": block["id"], "name": block["name"], "args": [block["arguments"]]}
        return chunks | {"texts": [block["text"]]}

    def _add_result(self, call: Json, use: _Use) -> None:
        self._written["result"] += len(use.result)
        self._add("tool/call", self._in_step(callId=call["id"], name=use.name, arguments=call["arguments"]))
        message = self._message("tool", [_text(use.result)], {"kind": "tool", "callId": call["id"]})
        data = self._in_step(message=message | {"toolCallId": call["id"], "isError": use.failed})
        if use.meta:
            data["meta"] = use.meta
        self._add("tool/result", data, sourceEventSeqs=[len(self.rows) - 1], surfaceOp="append")

    def _use(self, room: float) -> _Use:
        corpus, path, roll = self._corpus, self._corpus.path(), self._random.random()
        size = min(self._size(1650), LARGEST_RESULT, room)
        owed = self._owed("tool-call")
        if roll < 0.05:
            return _Use("read", {"file_path": path}, f"Error: {path} does not exist", failed=True)
        if roll < 0.1 and owed > 500:
            return _Use("write", {"file_path": path, "content": corpus.code(owed)}, f"Wrote {path}.")
        if roll < 0.3 and owed > 500:
            change = {"old_string": corpus.code(owed / 3), "new_string": corpus.code(owed / 2)}
            return _Use("edit", {"file_path": path, **change}, f"Edited {path}.")
        if roll < 0.55:
            return _read(path, corpus.code(size).split("\n"))
        if roll < 0.65:
            return _Use("grep", {"pattern": corpus.name(), "path": "src"}, corpus.output(size))
        command = {"command": f"pytest -k {corpus.name()}", "description": "Run the tests"}
        # As on the host, a command that exits with an error is not a failed call.
        return _Use("bash", command, corpus.output(size) + ("\n[exit code: 1]" if roll > 0.95 else ""))

    def _answer(self) -> str:
        owed = self._owed("text")
        if owed < 600 or self._random.random() < 0.6:
            return self._corpus.prose(owed)
        return f"{self._corpus.prose(owed / 4)}\n\n```python\n{self._corpus.code(owed * 3 / 4)}\n```\n"

    def _owed(self, kind: str) -> float:
        """How many characters of this kind would restore the mix."""
        return self._written["result"] * MIX[kind] / MIX["result"] - self._written[kind]

    def _size(self, median: int) -> float:
        return median * self._random.lognormvariate(0, 1.2)

    def _id(self) -> str:
        return str(uuid.UUID(int=self._random.getrandbits(128), version=4))

    def _message(self, role: str, blocks: list[Json], source: Json) -> Json:
        """Make a message and count it towards the surface."""
        prices = (estimate(block.get("name", "")) + estimate(_payload(block)) + OVERHEAD for block in blocks)
        self.tokens += OVERHEAD + sum(prices)
        return {"id": self._id(), "role": role, "content": blocks, "source": source}

    def _in_step(self, **data: object) -> Json:
        return {"turn": self._turn, "step": self._step, **data}

    def _add(self, kind: str, data: Json, **envelope: object) -> None:
        self._time += self._random.randrange(2000)
        self.rows.append({"type": kind, "seq": len(self.rows), "time": self._time, "data": data, **envelope})


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _payload(block: Json) -> str:
    return str(block["arguments" if block["type"] == "tool-call" else "text"])


def _read(path: str, lines: list[str]) -> _Use:
    """The host's `read` tool numbers the lines, and repeats them in `meta`."""
    numbered = list(enumerate(lines, 1))
    body = "\n".join(f"{number}: {line}" for number, line in numbered)
    footer = f"(End of file - total {len(lines)} lines)"
    result = f"<path>{path}</path>\n<type>file</type>\n<content>\n{body}\n\n{footer}\n</content>"
    repeated = [{"number": number, "text": line} for number, line in numbered]
    meta = {"path": path, "offset": 1, "lines": repeated, "totalLines": len(lines)}
    return _Use("read", {"file_path": path}, result, meta)


def dense(rows: list[Json]) -> list[Json]:
    """The session with Chinese and an emoji in most lines, and without the `stream` and `meta` bulk.

    This is our worst case: DSH has little to read that we can skip, and no text is plain ASCII.
    """
    return [row | {"data": _dense_data(row["data"])} for row in rows]


def _dense_data(data: Json) -> Json:
    data = {key: [] if key == "stream" else value for key, value in data.items() if key != "meta"}
    if "message" in data:
        blocks = [
            block | {"text": block["text"].replace("the ", "缓存 ").replace("\n", " 通过🚀\n")}
            if "text" in block
            else block
            for block in data["message"]["content"]
        ]
        data["message"] = data["message"] | {"content": blocks}
    return data
