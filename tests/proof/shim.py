"""The shim's part, in Python: it talks to a real `Engine` in wire messages and appends the answers."""

import json
from contextlib import suppress
from itertools import count

from dsh_ebb.demo.wire import compact
from dsh_ebb.engine.protocol import LOUD_TYPES, QUIET_OPS
from dsh_ebb.engine.service import Engine

MAX_ROUNDS = 25


class AppendError(Exception):
    pass


def append_write(log, write):
    kind, data = write["type"], write["data"]
    envelope = {key: write[key] for key in ("surfaceOp", "sourceEventSeqs") if key in write}
    if kind.startswith("plugin:"):
        envelope = {"ignorable": True}
    elif kind == "tool/result":
        original = log.rows[write["surfaceOp"]["startSeq"]]["data"]
        data = original | {"message": original["message"] | {"content": data["message"]["content"]}}
    log.add(kind, data, **envelope)


class Shim:
    def __init__(self, config, facts):
        self.config, self.facts = config, facts
        self.throws = []
        """For each of the next appends, whether it throws."""
        self.batches = []
        """Each batch that the engine asked for, with the length of the log before it."""
        self._spells = {}
        self.restart()

    def restart(self):
        self.engine, self._cursors, self._keys = Engine(), {}, count(1)

    def replay_of(self, log):
        return self.engine.replay_of(self.key_of(log))

    def ask(self, log, **request):
        about = {"id": 1, "session": self.key_of(log), "seq": len(log.rows)}
        reply = self._send(request | about | {"config": self.config, "facts": self.facts})
        if request["op"] in QUIET_OPS and self._is_quiet(log):
            assert set(reply) <= {"id", "quiet"}, "the real shim would not have asked"
        else:
            self._spells[log] = reply.get("quiet"), len(log.rows), json.dumps([self.config, self.facts])
        assert "hit a bug" not in reply.get("text", "")
        assert "writes nothing" not in reply.get("text", "")
        return reply

    def exchange(self, log, **request):
        for _ in range(MAX_ROUNDS):
            reply = self.ask(log, **request)
            if "writes" in reply:
                self.batches.append((len(log.rows), reply["writes"]))
                reply = self._append(log, reply)
            if not reply.get("again"):
                return reply
        raise AssertionError("the engine keeps asking for another round")

    def _is_quiet(self, log):
        quiet, seq, terms = self._spells.get(log, (None, 0, ""))
        rows = log.rows[seq:]
        if not quiet or terms != json.dumps([self.config, self.facts]):
            return False
        if any(
            row["type"].startswith(LOUD_TYPES) or row.get("surfaceOp", "append") != "append" for row in rows
        ):
            return False
        messages = [row["data"] for row in rows if "surfaceOp" in row]
        chars = sum(len(compact(data.get("message", data))) for data in messages)
        usage = max((sum(data.get("usage", {}).values()) for data in messages), default=0)
        return chars <= quiet["chars"] and usage <= quiet["usage"]

    def _append(self, log, reply):
        on_throw = None
        try:
            for write in reply["writes"]:
                on_throw = write.get("onThrow", on_throw)
                self._append_one(log, write)
        except AppendError:
            with suppress(AppendError):
                for write in on_throw["writes"]:
                    self._append_one(log, write)
            return {"error": True, "text": on_throw["text"], "prompts": reply.get("prompts", [])}
        return reply

    def _append_one(self, log, write):
        if self.throws and self.throws.pop(0):
            raise AppendError
        append_write(log, write)

    def key_of(self, log):
        key, sent = self._cursors.get(log) or (next(self._keys), 0)
        if sent < len(log.rows) or not sent:
            self._send({"op": "events", "session": key, "events": log.rows[sent:]})
        self._cursors[log] = key, len(log.rows)
        return key

    def _send(self, message):
        # Through JSON, so that the engine shares no object with the log.
        return json.loads(json.dumps(self.engine.handle(json.loads(json.dumps(message)))))
