"""Logs that DSH reopens, to be damaged: the stored ones, their crashes and forks, and the rarer events."""

from pathlib import Path

from dsh_ebb.infra.dsh.logfile import LogFile
from tests.support.script import IMAGE, ROUTE, Script, Use, text
from tests.support.stories import bulky

STORED = Path(__file__).parents[1] / "stored" / "v1"
SESSION = "SESSION-ID"
"""Stands for the id that the log will be stored under."""


def sound_logs(host):
    logs = {
        name: list(LogFile(STORED / f"{name}.jsonl.zstd").rows())
        for name in ("shakes", "fork", "pruning", "notices", "pending-deep")
    }
    return logs | _cut_short(host, logs) | {"rare events": rare_events().rows}


def _cut_short(host, logs):
    """The host repairs each cut itself, as a crash and as a fork, and takes another turn."""
    parallel = bulky().rows
    cuts = {
        "parallel calls": parallel[: _seqs(parallel, "tool/call")[1] + 1],
        "a compaction": logs["pruning"][: _seqs(logs["pruning"], "compaction/summary")[0] + 1],
    }
    made = {}
    for name, rows in cuts.items():
        crashed, forked = f"crash in {name}", f"fork in {name}"
        host.store(crashed, rows)
        host.fork(crashed, forked, at=len(rows) - 1)
        made[f"cut in {name}"] = rows
        for session in (crashed, forked):
            host.prompt(session, "Carry on.")
            host.close(session)
            made[session] = list(LogFile(host.log_path(session)).rows())
    return made


def _seqs(rows, kind):
    return [row["seq"] for row in rows if row["type"] == kind]


def rare_events():
    script = Script().turn("Look.", Use([text("Two pictures."), IMAGE, IMAGE]))
    [prompt], [result] = _seqs(script.rows, "user/message"), _seqs(script.rows, "tool/result")
    add, at = script.add, {"turn": 2, "step": 1}

    def message(name, kind, content, role="user"):
        return {"id": name, "role": role, "content": content, "source": {"kind": kind}}

    for index in (0, 1):
        add("image/offload", {"targets": [{"seq": result, "imageIndexes": [index]}]})
    asked = message("title", "dsh-session-title-llm", [text("Name it.")])
    add("session/title-llm-request", {"messageSeqs": [prompt], "messages": [asked]})
    add("session/title", {"title": "Mine", "messageSeqs": [], "source": {"kind": "user"}})
    queued = [message(name, "user", [text(name)]) for name in ("first", "second", "third")]
    add("agent/inbox/spliced", {"target": "next-turn", "start": 0, "inserted": queued[:2]})
    add("agent/inbox/spliced", {"target": "next-step", "start": 0, "inserted": queued[2:]})
    add("agent/inbox/spliced", {"target": "next-turn", "start": 1, "removedCount": 1, "inserted": []})

    script.begin(None).add("step/start", at)
    tools = [{"name": "read", "description": "Reads.", "parameters": {}, "deferLoading": True}]
    request = {"config": ROUTE | {"maxTokens": 9}, "adapterDefaults": {"maxTokens": True}, "tools": tools}
    header = add("request/header", {"header": request, "reason": "initial"})
    change = message("change", "tools", [{"type": "tool-addition", "toolName": "read"}], "developer")
    add("developer/message", at | {"message": change, "headerSeq": header}, surfaceOp="append")
    for attempt in (1, 2):
        retry = at | {"retryId": "retry", "retry": attempt}
        add("llm/retry", retry | {"provider": ROUTE["provider"], "policyKey": "normal"})
        add("llm/retry-started", retry)
    outer = {"rootCallId": "root", "parentCallId": "root", "subCallId": "a", "name": "read", "arguments": {}}
    inner = outer | {"parentCallId": "a", "subCallId": "b"}
    for call in (outer, inner):
        add("tool/ptc-dispatch-start", call)
    for call in (inner, outer):
        add("tool/ptc-dispatch", call | {"isError": False, "content": [text("Read.")]})
    add("step/end", at)
    script.end()

    child = {"version": 1, "childId": "child", "childCreatedAt": 1, "mode": "continuable", "label": "Help"}
    listed = add("subagent/catalog", child)
    add("command/run", {"commandId": "c", "name": "help"})
    add("command/done", {"commandId": "c", "kind": "success", "sourceEventSeq": listed})
    delivery = {"sessionId": SESSION, "sessionFormatVersion": 4, "throughSeq": listed}
    add("session-log-deepseek/delivery-accepted", delivery)
    script.checkpoint([prompt], ["A summary."])
    return script.turn("Thanks.")
