"""Records the real shim on the real host, and has the Python copy play its part again.

The copy is called wherever the host called the shim, and gets the replies that the shim got. It has to send
the same messages to the engine, append the same rows, and hand the same input and texts to the host.
"""

import json
import sys
import time
from itertools import takewhile
from pathlib import Path

from tests.proof.agent import OUR_TOOLS
from tests.proof.hostlog import HostLog
from tests.proof.oracle import message_of, words_of
from tests.proof.shim import Shim, rendering_of
from tests.support.lab import RECORDS, interpreter
from tests.testbed import plugin_row

WITNESS = plugin_row("witness", Path(__file__).with_name("witness.mjs"))
ONLY_OURS = (RECORDS, "compaction/")
"""Rows that only the shim writes, on a host without a compaction of its own."""


class Tap:
    """An interpreter for the engine that copies both directions of its pipe to files."""

    def __init__(self, folder):
        self._asked, self._answered = folder / "asked", folder / "answered"
        pipeline = f'tee -a "{self._asked}" | "{sys.executable}" "$@" | tee -a "{self._answered}"'
        self.python = interpreter(folder / "python", pipeline)
        self._asked.touch()
        self._answered.touch()
        self._earlier = 0

    def begin_scene(self):
        self._earlier = len(_lines(self._asked))

    def until(self, op):
        """Each message about the session of this scene, with its reply, once they include `op`."""
        deadline = time.monotonic() + 30
        while time.monotonic() < deadline:
            asked, replies = _lines(self._asked), {reply["id"]: reply for reply in _lines(self._answered)}
            about = [message for message in asked[self._earlier :] if "session" in message]
            is_answered = all(message["id"] in replies for message in about if "id" in message)
            if is_answered and any(message["op"] == op for message in about):
                return [(message, replies.get(message.get("id"))) for message in about]
            time.sleep(0.01)
        raise TimeoutError(f"the engine was never sent {op}")


class Understudy(Shim):
    """The copy, with a recording in place of the engine."""

    def __init__(self, dialogue, throws):
        self.dialogue = [(message, reply) for message, reply in dialogue if message["op"] != "close"]
        first = next(message for message, _ in dialogue if "facts" in message)
        header = next((message["header"] for message, _ in dialogue if "header" in message), None)
        super().__init__(first["config"], first["facts"], header)
        self.throws = list(throws)
        self.spared = 0

    def key_of(self, log):
        """The real engine may have read the start of the log from its file, which the copy never has."""
        if self.dialogue[0][0]["op"] == "takeOver":
            _, reply = self.dialogue.pop(0)
            if self.dialogue[0][0]["op"] != "open":
                self._cursors[log] = 1, reply["last"]["seq"] + 1
        return super().key_of(log)

    def send(self, message):
        recorded, reply = self.dialogue.pop(0)
        assert _comparable(message) == _comparable(recorded)
        return reply

    def spare(self, log, request):
        self.spared += 1

    def is_refused(self, write):
        return write["type"].startswith(ONLY_OURS) and super().is_refused(write)


def reenact(shim, rows, moments, *, answered_in_time):
    """Raises unless the copy does all that the shim did, and nothing else."""
    moments = sorted([*moments, *_calls_in(rows)], key=lambda moment: moment["seq"])
    log = HostLog(rows[: moments[0]["seq"]])
    for moment in moments:
        _catch_up(log, rows[: moment["seq"]])
        _call(shim, log, moment, rows, answered_in_time)
        written = slice(moment["seq"], len(log.rows))
        assert _timeless(log.rows[written]) == _timeless(rows[written])
    _catch_up(log, rows)
    assert not shim.dialogue


def _call(shim, log, moment, rows, answered_in_time):
    def next_row(kind):
        return next(row for row in rows[len(log.rows) :] if row["type"] == kind)

    match moment:
        case {"hook": "created"}:
            shim.opened(log, answered_in_time=answered_in_time)
        case {"hook": "status", "status": "idle"}:
            shim.idle(log)
        case {"hook": "pre-step", "messages": claimed}:
            entering, _ = shim.before_step(log, claimed)
            start = next_row("step/start")["seq"]
            step = takewhile(lambda row: not row["type"].startswith(("step/end", RECORDS)), rows[start:])
            appended = (row for row in step if row.get("surfaceOp") == "append")
            said = [row["data"] for row in appended if row["type"] == "user/message"]
            assert entering == [message for message in said if message["source"]["kind"] != "runtime-context"]
        case {"hook": "turn-stopping"}:
            shim.turn_stopping(log)
        case {"hook": "request-error", "code": code, "message": message}:
            is_retried = shim.request_failed(log, code, host_recovers=lambda: False, message=message)
            assert is_retried == (rows[len(log.rows)]["type"] != "step/end")
        case {"hook": "command/run", "data": command}:
            reply = shim.command(log, command["name"], command["args"])
            assert reply["text"] == next_row("command/done")["data"]["text"]
        case {"hook": "tool/call", "data": call}:
            reply = shim.tool(log, call["name"], json.loads(call["arguments"]))
            result = message_of(next_row("tool/result"))
            assert words_of(result).removeprefix("Error: ") == rendering_of(reply)
            assert result["isError"] == reply.get("error", False)


def _calls_in(rows):
    """The host logs a command or a tool call just before it runs it."""
    return [
        {"hook": row["type"], "seq": row["seq"] + 1, "data": row["data"]}
        for row in rows
        if row["type"] == "command/run" or (row["type"] == "tool/call" and row["data"]["name"] in OUR_TOOLS)
    ]


def _catch_up(log, rows):
    """Adds the rows that the host wrote by itself."""
    assert len(log.rows) <= len(rows)
    for row in rows[len(log.rows) :]:
        assert not row["type"].startswith(ONLY_OURS), "the copy left out a row"
        assert row.get("surfaceOp", "append") == "append" or row["type"] == "system/message"
        log.observe(row)


def _comparable(message):
    kept = {key: value for key, value in message.items() if key not in ("id", "session")}
    return kept | {"events": _timeless(message.get("events", ()))}


def _timeless(rows):
    return [{key: value for key, value in row.items() if key != "time"} for row in rows]


def _lines(path):
    """The last line may be half written."""
    return [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]]
