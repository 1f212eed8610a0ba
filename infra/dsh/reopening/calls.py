"""Each tool call is announced by the model, started once and answered once, within its step."""

import re

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.infra.dsh.reopening.required import blocks_of

_NOT_STARTED_NAME, _NOT_STARTED_CODE = "ToolNotStartedError", "TOOL_NOT_STARTED"
_FORKED = "forked-tool-result-"
_INTERRUPTED_TEXT = (
    "The tool call was interrupted before the Harness recorded it as started. Retry it if it is still needed."
)
"""Part of the log format: DSH's reader compares it letter by letter."""


class Calls:
    def __init__(self) -> None:
        self._unanswered: dict[str, Json] = {}
        self._started: set[str] = set()
        self._results: dict[int, Json] = {}
        """By seq, the data of each result without its content."""

    def admit(self, row: Json) -> str | None:
        match row["type"]:
            case "assistant/message":
                return self._announce(blocks_of(row["data"]["message"]["content"], "tool-call"))
            case "tool/call":
                return self._start(row["data"])
            case "tool/result":
                data = row["data"]
                self._results[row["seq"]] = data | {"message": data["message"] | {"content": None}}
                fault = self._answer(row) if row["surfaceOp"] == "append" else self._rewrite(row)
                return fault or _fault_of_fork_result(row)
            case "step/end" if self._unanswered:
                self._unanswered.clear()
                self._started.clear()
                return "the step ends while a tool call has no result"
        return None

    def _announce(self, calls: list[Json]) -> str | None:
        for call in calls:
            call_id = call.get("id")
            if not isinstance(call_id, str) or not call_id or call_id in self._unanswered:
                return "a tool call has no id of its own"
            self._unanswered[call_id] = call
        return None

    def _start(self, data: Json) -> str | None:
        call = self._unanswered.get(data["callId"])
        if call is None or data["callId"] in self._started:
            return "no such call is waiting to start"
        self._started.add(data["callId"])
        return None if _agree(call, data, "name", "arguments") else "it is not the call that the model made"

    def _answer(self, row: Json) -> str | None:
        call_id = row["data"]["message"]["toolCallId"]
        started = call_id in self._started
        self._started.discard(call_id)
        if self._unanswered.pop(call_id, None) is None:
            return "no such call is waiting for a result"
        return None if started or _closes_unstarted_call(row) else "the call was never started"

    def _rewrite(self, row: Json) -> str | None:
        same = self._results.get(row["surfaceOp"]["startSeq"]) == self._results[row["seq"]]
        return None if same else "a rewritten result changes more than its content"


class NestedCalls:
    """The tools that a `run_code` program calls."""

    def __init__(self) -> None:
        self._roots: dict[str, str] = {}
        self._running: dict[str, Json] = {}

    def admit(self, row: Json) -> str | None:
        data = row["data"]
        match row["type"]:
            case "tool/ptc-dispatch-start":
                call, parent, root = data["subCallId"], data["parentCallId"], data["rootCallId"]
                is_new, has_root = call not in self._roots, root in (parent, self._roots.get(parent))
                self._roots[call], self._running[call] = root, data
                return None if is_new and has_root else "the nested call has a used id or an unknown parent"
            case "tool/ptc-dispatch":
                start = self._running.pop(data["subCallId"], {})
                if not _agree(start, data, "rootCallId", "parentCallId", "name", "arguments"):
                    return "no such nested call is running"
        return None


def _agree(one: Json, other: Json, *keys: str) -> bool:
    return all((key in one, one.get(key)) == (key in other, other.get(key)) for key in keys)


def _error_of(row: Json) -> tuple[object, object]:
    error = row["data"].get("error")
    return (error.get("name"), error.get("code")) if isinstance(error, dict) else (None, None)


def _sole_text(message: Json) -> object:
    texts = blocks_of(message["content"], "text")
    return texts[0].get("text") if len(texts) == len(message["content"]) == 1 else None


def _closes_unstarted_call(row: Json) -> bool:
    """Whether this is the result that DSH writes for a call that a crash or a fork kept from starting."""
    message = row["data"]["message"]
    if _error_of(row) != (_NOT_STARTED_NAME, _NOT_STARTED_CODE) or "sourceEventSeqs" in row:
        return False
    after_crash = rf"interrupted-tool-result-{re.escape(message['toolCallId'])}-(0|[1-9][0-9]*)"
    return message["id"].startswith(_FORKED) or (
        re.fullmatch(after_crash, message["id"]) is not None and _sole_text(message) == _INTERRUPTED_TEXT
    )


def _fault_of_fork_result(row: Json) -> str | None:
    """At a fork, DSH writes a result for each unstarted call. Its id must end in its original seq."""
    message, (name, code) = row["data"]["message"], _error_of(row)
    if code != _NOT_STARTED_CODE or not message["id"].startswith(_FORKED):
        return None
    origins = [row["seq"]] if row["surfaceOp"] == "append" else []
    ids = [f"{_FORKED}{message['toolCallId']}-{seq}" for seq in origins + row.get("sourceEventSeqs", [])]
    sound = ids == [message["id"]] and name == _NOT_STARTED_NAME and isinstance(_sole_text(message), str)
    return None if sound else "it is not the result that DSH gives a call cut off by a fork"
