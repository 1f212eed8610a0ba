"""The rows that DSH writes by itself: its inbox, its two reducers, and the repair of a cut log."""

from uuid import uuid4

from tests.proof.oracle import Oracle, message_of, words_of
from tests.support.script import ROUTE, Script, text

PRUNER_KEEPS = 500
NO_RESULT = (
    "The tool call was interrupted before the Harness recorded it as started. Retry it if it is still needed."
)
"""The host's reader demands these very words of a repair."""


class HostLog(Script):
    def __init__(self, rows=()):
        super().__init__()
        self.oracle = Oracle()
        self._queues = {"next-step": [], "next-turn": []}
        self.in_turn = self.in_step = False
        self._unanswered = {}
        for row in rows:
            self.observe(row)

    @classmethod
    def resumed(cls, rows):
        log = cls(rows)
        log.resume()
        return log

    @classmethod
    def forked(cls, rows):
        log = cls(rows)
        log.add("session/end-seed", {"inherited": True})
        log._close_turn("forked")
        return log

    @property
    def at(self):
        return {"turn": self.turn_number, "step": self.step_number}

    @property
    def inbox(self):
        return [*self._queues["next-step"], *self._queues["next-turn"]]

    def add(self, kind, data, **envelope):
        seq = super().add(kind, data, **envelope)
        self.observe(self.rows.pop())
        return seq

    def resume(self):
        self._close_turn("interrupted")
        self.add("session/end-seed", {})

    def follow_up(self, message):
        self._splice("next-turn", start=len(self._queues["next-turn"]), inserted=[message])

    def put_back(self, message):
        self._splice("next-step", start=0, inserted=[message])

    def withdraw(self, message_id):
        for target, queue in self._queues.items():
            if message_id in (ids := [message["id"] for message in queue]):
                self._splice(
                    target, start=ids.index(message_id), removedCount=1, inserted=[], outcome="canceled"
                )

    def claim(self):
        """The input of a turn's first step."""
        taken = {"next-step": self._queues["next-step"][:], "next-turn": self._queues["next-turn"][:1]}
        for target, messages in taken.items():
            if messages:
                self._splice(target, start=0, removedCount=len(messages), inserted=[])
        return [*taken["next-step"], *taken["next-turn"]]

    def system_prompt(self):
        self._message("system/message", self.at, "system", [text("Be an agent.")], {"kind": "system-prompt"})

    def assistant(self, content, usage):
        data = self.at | {"stream": [], "usage": usage}
        self._message("assistant/message", data, "assistant", content, {"kind": "model", **ROUTE})

    def result(self, call_id, content, is_error):
        source = {"kind": "tool", "callId": call_id}
        self._message("tool/result", self.at, "tool", content, source, toolCallId=call_id, isError=is_error)

    def end_turn(self, kind, **reason):
        self.add("turn/end", {"turn": self.turn_number, "reason": {"kind": kind, **reason}})

    def prune(self):
        for seq in list(self.oracle.surface):
            row = self.rows[seq]
            if row["type"] == "tool/result" and len(words := words_of(message_of(row))) > 2 * PRUNER_KEEPS:
                kept = [text(words[:PRUNER_KEEPS] + "[... pruned ...]")]
                kept += [block for block in message_of(row)["content"] if block["type"] != "text"]
                self.add("compaction/prune", self.price([seq]))
                data = row["data"] | {"message": message_of(row) | {"content": kept}}
                self.add("tool/result", data, **over([seq]))

    def compact(self, keep):
        """Summarise all but about the last `keep` messages. False if there are no more than that."""
        nodes = self.oracle.surface[1:]
        end = len(nodes) - keep
        while 0 < end < len(nodes) and self.oracle.messages[nodes[end]]["role"] == "tool":
            end -= 1
        if end <= 0:
            return False
        span, owner = nodes[:end], {"compactionId": str(uuid4())}
        bracket = owner | {"turn": self.turn_number if self.in_turn else None}
        start = self.add("compaction/start", bracket)
        self.add("compaction/summary", owner | ROUTE | self.price(span) | {"summary": [text("Earlier.")]})
        content = [text("A checkpoint:"), text("Earlier work, told at length. " * 20), text("It ends.")]
        source = {"kind": "compact-checkpoint", **owner}
        message = {"id": str(uuid4()), "role": "user", "content": content, "source": source}
        self.add("user/message", message, **over(span, start, start + 1))
        self.add("compaction/end", bracket)
        return True

    def price(self, span):
        return {
            "shadowedRange": {"start": span[0], "end": span[-1]},
            "shadowedSeqs": span,
            "shadowedTokenCount": sum(map(self.oracle.prices.get, span)),
        }

    def _splice(self, target, **change):
        self.add("agent/inbox/spliced", {"target": target, **change})

    def _close_turn(self, cause):
        for call_id, call_seq in list(self._unanswered.items()):
            message = {"id": f"{cause}-tool-result-{call_id}-{len(self.rows)}", "role": "tool"}
            message |= {"toolCallId": call_id, "isError": True, "source": {"kind": "tool", "callId": call_id}}
            data = self.at | {"message": message | {"content": [text(NO_RESULT)]}}
            if call_seq is None:
                error = {"name": "ToolNotStartedError", "code": "TOOL_NOT_STARTED"}
                self.add("tool/result", data | {"error": error}, surfaceOp="append")
            else:
                error = {"name": "ToolOutcomeUnknownError", "code": "TOOL_OUTCOME_UNKNOWN"}
                self.add(
                    "tool/result", data | {"error": error}, surfaceOp="append", sourceEventSeqs=[call_seq]
                )
        if self.in_step:
            self.add("step/end", self.at)
        if self.in_turn:
            self.end_turn(cause)

    def observe(self, row):
        self.rows.append(row)
        self.oracle.observe(row)
        data = row["data"]
        match row["type"]:
            case "turn/start":
                self.turn_number, self.step_number, self.in_turn = data["turn"], 0, True
            case "turn/end":
                self.in_turn = False
            case "step/start":
                self.step_number, self.in_step = data["step"], True
            case "step/end":
                self.in_step = False
            case "agent/inbox/spliced":
                queue = self._queues[data["target"]]
                queue[data["start"] : data["start"] + data.get("removedCount", 0)] = data["inserted"]
            case "assistant/message":
                calls = (block for block in data["message"]["content"] if block["type"] == "tool-call")
                self._unanswered = {call["id"]: None for call in calls}
            case "tool/call":
                self._unanswered[data["callId"]] = row["seq"]
            case "tool/result" if row["surfaceOp"] == "append":
                del self._unanswered[data["message"]["toolCallId"]]


def over(span, *also_cited):
    operation = {"op": "replace", "startSeq": span[0], "endSeq": span[-1]}
    return {"surfaceOp": operation, "sourceEventSeqs": [*also_cited, *span]}
