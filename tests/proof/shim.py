"""The shim's part, in Python, so that thousands of histories need no host.

It talks to a real `Engine` in wire messages. `test_shim_copy.py` holds it equal to the real shim. It leaves
out what a simulated host cannot cause: failed saves, stops, a slow engine, a log that moves meanwhile,
reading a log's file ahead, and showing an image again.
"""

import json
from importlib.resources import files
from itertools import count

from dsh_ebb.demo.wire import compact
from dsh_ebb.engine.service import Engine

MANIFEST = json.loads((files("dsh_ebb") / "shim" / "manifest.json").read_bytes())
MAX_ROUNDS = 25


def append_write(log, write):
    kind, data = write["type"], write["data"]
    envelope = {key: write[key] for key in ("surfaceOp", "sourceEventSeqs") if key in write}
    if kind.startswith("plugin:"):
        envelope = {"ignorable": True}
    elif kind == "tool/result":
        original = log.rows[write["surfaceOp"]["startSeq"]]["data"]
        data = original | {"message": original["message"] | {"content": data["message"]["content"]}}
    log.add(kind, data, **envelope)


def rendering_of(reply):
    """What the model reads of a tool's reply."""
    return reply.get("rendering", reply["text"])


class Shim:
    def __init__(self, config, facts, header=None):
        self.config, self.facts, self.header = config, facts, header or {}
        self.throws = []
        """For each of the next appends, whether it throws."""
        self.batches = []
        """Each batch that the engine asked for, with the length of the log before it."""
        self._spells = {}
        self.restart()

    # What the host calls

    def opened(self, log, *, answered_in_time=True):
        """The engine's answer counts only if it comes before the next prompt."""
        self.idle(log)
        reply = self.ask(log, op="opened")
        if answered_in_time:
            for message_id in reply.get("withdrawn", ()):
                log.withdraw(message_id)
            for prompt in reversed(reply.get("prompts", ())):
                if prompt["id"] not in _ids(log.inbox):
                    log.put_back(prompt)

    def idle(self, log):
        for message_id in _ids(log.inbox):
            if message_id.startswith(MANIFEST["statusIdPrefix"]):
                log.withdraw(message_id)

    def before_step(self, log, claimed):
        """The messages that enter the step, and the engine's last reply."""
        messages = list(claimed)

        def mend(reply):
            prompts = reply.get("prompts", [])
            skipped = {*reply.get("withdrawn", ()), *_ids(prompts)}
            messages[:] = prompts + [message for message in messages if message["id"] not in skipped]

        reply = self._consult(log, mend, op="step")
        return [*messages, *filter(None, [reply.get("reminder")])], reply

    def turn_stopping(self, log):
        if reminder := self._consult(log, op="stopping").get("reminder"):
            log.follow_up(reminder)

    def request_failed(self, log, code, host_recovers, message=""):
        """Whether the request is retried."""
        reply = self._consult(log, op="failure", code=code, message=message)
        if reply.get("retry"):
            return True
        if kept := reply.get("summariseBefore"):
            log.prune()
            if log.compact(kept):
                return True
        if host_recovers():
            return True
        self._consult(log, op="abandoned", code=code)
        return False

    def command(self, log, name, line):
        return self._exchange(log, op="command", name=name, input=line, idle=True, language="en")

    def correct(self, log, ref, title, text):
        return self._exchange(log, op="correct", ref=ref, title=title, text=text, idle=True, language="en")

    def tool(self, log, name, arguments):
        return self._exchange(log, op="tool", name=name, arguments=arguments)

    # The engine

    def restart(self):
        self.engine, self._cursors, self._keys = Engine(), {}, count(1)

    def replay_of(self, log):
        return self.engine.replay_of(self.key_of(log))

    def ask(self, log, **request):
        about = {"id": 1, "session": self.key_of(log), "seq": len(log.rows)}
        reply = self.send(request | about | {"config": self.config, "facts": self.facts})
        assert "hit a bug" not in reply.get("text", "")
        assert "writes nothing" not in reply.get("text", "")
        return reply

    def key_of(self, log):
        """The engine's name for the session, once it has every event."""
        if log not in self._cursors:
            self._cursors[log] = next(self._keys), 0
            self.send({"op": "open", "session": self._cursors[log][0], "header": self.header})
        key, sent = self._cursors[log]
        if sent < len(log.rows):
            self.send({"op": "events", "session": key, "events": list(map(_slim, log.rows[sent:]))})
        self._cursors[log] = key, len(log.rows)
        return key

    def send(self, message):
        # Through JSON, so that the engine shares no object with the log.
        return json.loads(json.dumps(self.engine.handle(json.loads(json.dumps(message)))))

    def spare(self, log, request):
        """The real shim does not ask. We do, to prove that nothing came of leaving it out."""
        assert set(self.ask(log, **request)) <= {"id", "quiet"}, "the engine had work during a quiet spell"

    def _consult(self, log, on_round=None, **request):
        if request["op"] in MANIFEST["quietOps"] and self._is_quiet(log):
            self.spare(log, request)
            return {}
        return self._exchange(log, on_round, **request)

    def _exchange(self, log, on_round=None, **request):
        for _ in range(MAX_ROUNDS):
            reply = self.ask(log, **request)
            if on_round:
                on_round(reply)
            self._spells[log] = reply.get("quiet"), len(log.rows), json.dumps(self.config)
            if "writes" not in reply:
                return reply
            self.batches.append((len(log.rows), reply["writes"]))
            outcome = self._append(log, reply)
            if not outcome.get("again"):
                return outcome
        raise AssertionError("the engine keeps asking for another round")

    def _is_quiet(self, log):
        quiet, seq, config = self._spells.get(log, (None, 0, ""))
        if not quiet or config != json.dumps(self.config):
            return False
        chars = requests = 0
        for row in log.rows[seq:]:
            if row["type"].startswith(tuple(MANIFEST["loudTypes"])):
                return False
            if "surfaceOp" not in row:
                continue
            message = compact(row["data"].get("message", row["data"]))
            # As JavaScript counts: in UTF-16 units, with a lone surrogate written as an escape.
            chars += len(message.encode(errors="backslashreplace").decode().encode("utf-16-le")) // 2
            usage = sum(row["data"].get("usage", {}).get(field, 0) for field in MANIFEST["usageFields"])
            is_loud = row["surfaceOp"] != "append" or any(text in message for text in MANIFEST["loudTexts"])
            if is_loud or chars > quiet["chars"] or usage > quiet["usage"]:
                return False
            if row["type"] == "assistant/message":
                requests, reported = requests + 1, row["data"].get("usage")
                if quiet["requests"] is not None and requests > quiet["requests"]:
                    return False
                if reported and reported.get("cacheReadTokens", 0) < quiet["leastHit"]:
                    return False
        return True

    # The log

    def is_refused(self, write):
        return bool(self.throws) and self.throws.pop(0)

    def _append(self, log, reply):
        on_throw = None
        for write in reply["writes"]:
            on_throw = write.get("onThrow", on_throw)
            if not self._try_to_append(log, write):
                self._close(log, on_throw["writes"])
                cause = f"injected append failure at {write['type']}"
                return {"error": True, "text": f"{on_throw['text']} ({cause})"}
        return reply

    def _close(self, log, writes):
        for write in writes:
            while not self._try_to_append(log, write):
                if write["type"] != "compaction/end":
                    return

    def _try_to_append(self, log, write):
        if self.is_refused(write):
            return False
        append_write(log, write)
        return True


def _ids(messages):
    return [message["id"] for message in messages]


def _slim(row):
    if not row["type"].startswith(tuple(MANIFEST["eventTypes"])):
        return {"type": row["type"], "seq": row["seq"]}
    return row | {"data": {key: value for key, value in row["data"].items() if key not in ("stream", "meta")}}
