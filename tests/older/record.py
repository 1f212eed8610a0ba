"""Has an older SDK write the logs in `logs/`. Run it with a Python that has only that SDK installed:

    python tests/older/record.py tests/older/logs/v0    # deepseek-harness-sdk==0.1.1rc1
    python tests/older/record.py tests/older/logs/v3    # deepseek-harness-sdk==0.1.5rc1

These SDKs speak Chat Completions, so the testbed's model cannot serve them.
"""

import json
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import version
from itertools import count
from pathlib import Path

from deepseek_harness import DeepSeekHarness

TIDES = 'for n in $(seq 1 60); do echo "tide $n 潮水 rises at pier $n"; done'
CALLS = {
    "List the tides.": ("bash", {"command": TIDES, "description": "List tides"}),
    "Run a program.": (
        "run_code",
        {
            "code": "return await tools.bash({command: 'echo moon', description: 'Echo'})",
            "description": "Run",
        },
    ),
    "Use a missing tool.": ("nonesuch", {}),
    "Ask a subagent.": (
        "subagent",
        {"description": "Ask", "prompt": "Say hello.", "run_in_background": False},
    ),
    "Ask a fork.": ("subagent_fork", {"description": "Ask", "prompt": "Go on.", "run_in_background": False}),
}
FLAKY, FILLER = "Answer at the second try.", "Remember this. " + "The harbour is calm tonight. " * 120
SESSIONS = {
    "talk": ["List the tides.", FLAKY, "Run a program.", "Use a missing tool.", "Thank you 😀"],
    "family": ["List the tides.", "Ask a subagent.", "Ask a fork."],
    "long": ["List the tides.", "List the tides.", FILLER, FILLER, FILLER, "List the tides.", "Thank you."],
}
PRUNER = {"thresholdChars": 600, "headChars": 100, "tailChars": 100}
COMPACTION = {"thresholdRatio": 0.5, "retainTokens": 300, "maxTokens": 500}


class Model(BaseHTTPRequestHandler):
    numbers, tries = count(), count()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        said = [json.dumps(message["content"], ensure_ascii=False) for message in body["messages"]]
        roles = [message["role"] for message in body["messages"]]
        latest = "".join(said[max((at for at, role in enumerate(roles) if role == "assistant"), default=0) :])
        call = next((call for prompt, call in CALLS.items() if prompt in latest), None)
        deltas = [{"reasoning_content": word} for word in ("Let ", "me ", "think ", "first.")]
        if call and "x-deepseek-harness-compact" not in self.headers:
            text, head = json.dumps(call[1]), {"index": 0, "id": f"c{next(self.numbers)}", "type": "function"}
            deltas.append({"tool_calls": [head | {"function": {"name": call[0], "arguments": ""}}]})
            pieces = (text[at : at + 20] for at in range(0, len(text), 20))
            deltas += [{"tool_calls": [{"index": 0, "function": {"arguments": piece}}]} for piece in pieces]
        else:
            call = None
            deltas += [{"content": word} for word in ("The ", "tide ", "turns ", "at ", "noon. ", "退潮 🌊")]
        events = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
        ending = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
        usage = {"prompt_tokens": len(json.dumps(body)) // 4, "completion_tokens": 20}
        lines = [*map(json.dumps, events), json.dumps({"choices": [ending], "usage": usage}), "[DONE]"]
        stream = "".join(f"data: {line}\n\n" for line in lines).encode()
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("content-length", str(len(stream)))
        self.end_headers()
        self.wfile.write(stream[: len(stream) // 2] if FLAKY in latest and not next(self.tries) else stream)

    def log_message(self, *_):
        pass


def plugin(name, row=None, **config):
    return {"id": row or name, "name": f"@deepseek-ai/dsh-{name}", "config": config}


def plugins_for(session):
    """Each session gets only the plugins that it uses, as their tools and prompts would swell its log."""
    return {
        "talk": [plugin("code-runtime-worker-thread")],
        "family": [
            plugin("subagent"),
            plugin("subagent-spawn-in-process"),
            plugin("subagent-fork-in-process"),
            plugin("tool-subagent", provider="spawn"),
            plugin("tool-subagent", "fork-tool", provider="fork", toolName="subagent_fork"),
        ],
        "long": [
            plugin("token-meter"),
            plugin("compaction-tool-result-pruner", **PRUNER),
            plugin("compaction-basic", **COMPACTION),
        ],
    }[session]


def options_for(session, scratch):
    config, mode = scratch / "config.yml", "both" if session == "talk" else "native"
    model = plugin("llm-deepseek", models=[{"id": "deepseek-v4-flash", "contextWindow": 6000}])
    store = plugin("session-persistence-jsonl", "sessions", root=str(scratch / "logs"), compression="none")
    if version("deepseek-harness-sdk") == "0.1.1rc1":
        spine = plugin("agent-spine-demo", workspaceContext={"maxBytes": 1000}, tools={"mode": mode})
        rows = [plugin("sdk-jsonrpc-server"), spine, model, store, plugin("session-checkpoint-policy")]
        rows += [plugin("subprocess-local"), plugin("bash-local"), plugin("fs-local"), *plugins_for(session)]
        config.write_text(json.dumps(rows))
        return {"cordis": str(config)}
    rows = [model, store, {"id": "tools", "config": {"mode": mode}}, {"insert": plugins_for(session)}]
    config.write_text(json.dumps(rows))
    return {"profile": "sdk-minimal", "patches": (str(config),), "dsh_home": str(scratch / "home")}


def record(session, url, target):
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        env = {"DSH_TELEMETRY_MODE": "DISABLED", "DSH_HOME": str(scratch / "home"), "HOME": str(scratch)}
        env["DSH_PERMISSION_MODE"] = "danger-full-access"
        common = {"cwd": str(scratch), "base_url": url, "api_key": "scripted", "max_tokens": 500, "env": env}
        with DeepSeekHarness(
            **common, **options_for(session, scratch), request_timeout_seconds=60
        ) as harness:
            for prompt in SESSIONS[session]:
                harness.run(prompt, session_id=session)
        for log in (scratch / "logs").rglob("*.jsonl"):
            text = log.read_text(encoding="utf-8").replace(str(scratch), "/home/dev/app")
            header = json.loads(text.partition("\n")[0])
            is_fork = header.get("isSeeded") or "seedLength" in header
            name = session if header["id"] == session else "fork" if is_fork else "subagent"
            (target / f"{name}.jsonl").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for name in SESSIONS:
        record(name, f"http://127.0.0.1:{server.server_port}", Path(sys.argv[1]))
