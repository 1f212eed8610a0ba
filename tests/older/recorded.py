"""The logs that `record.py` had older SDKs write, and changes to them for what those SDKs do not write.

A log is a list of its lines, with the header first. Each change keeps every seq.
"""

import json
from pathlib import Path

from dsh_ebb.demo.wire import compact
from tests.testbed.logs import log_path

NAMES = ["talk", "long", "family", "subagent", "fork"]
FILLER = {"type": "plan/mode", "data": {"active": False}}
"""An event that every format has, and that changes nothing."""


def recorded(version, name):
    path = Path(__file__).with_name("logs") / f"v{version}" / f"{name}.jsonl"
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def store(home, lines, **header):
    """Put the log where DSH would have, under the file name of its format."""
    first = lines[0] | header
    folder = log_path(home, first["id"], first["cwd"], compressed=False).parent
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"session.v{first['version']}.jsonl".replace(".v0", "")
    path.write_bytes(as_text([first, *lines[1:]]))
    return path


def as_text(lines):
    return "".join(f"{compact(line)}\n" for line in lines).encode("utf-8", "backslashreplace")


def of_type(lines, kind):
    return [line for line in lines if line["type"] == kind]


def with_current_descriptor(lines):
    for row in of_type(lines, "subagent/descriptor"):
        row["data"]["version"] = 3
    return lines


def as_earliest_builds_wrote(lines):
    """Messages are loose fields without ids, and compactions have other names and no ids."""
    for row in lines[1:]:
        data = row["data"]
        match row["type"]:
            case "user/message":
                del data["id"], data["role"]
                data["source"].pop("compactionId", None)
            case "assistant/message":
                message = data.pop("message")
                del message["source"]["kind"]
                data |= {"content": message["content"], "provenance": message["source"]}
            case "tool/result":
                [result] = data.pop("message")["content"]
                data |= {"callId": result["toolCallId"], "content": result["content"]}
                data["isError"] = result["isError"]
            case kind if kind.startswith("compaction/"):
                row["type"] = kind.replace("compaction/", "compact/")
                data.pop("compactionId", None)
    steering = of_type(lines, "user/message")[1]
    steering |= {"type": "steering/message", "data": steering["data"] | {"turn": 2}}
    return lines


def with_a_turn_left_open(lines):
    of_type(lines, "turn/end")[0].update(FILLER)
    return lines


def with_a_new_prompt(lines):
    of_type(lines, "request/header")[-1]["data"]["header"]["system"] = "You keep the tide tables."
    return lines


def with_a_plugins_message(lines):
    message = of_type(lines, "user/message")[1]["data"]
    message["source"] = {"kind": "plugin", "plugin": "tide-tables"}
    if lines[0]["version"] == 3:  # DSH migrates a block of a plugin's own type only from this format.
        message["content"].append({"type": "chart", "heights": [1, 2, 3]})
    return lines


def cut_in_a_reply(lines):
    return lines[: lines.index(of_type(lines, "text-chunks")[-1]) + 1]


def forked_without_a_marker(lines, turn=1):
    lines[0] |= {"parentSession": "parent", "seedLength": of_type(lines, "turn/end")[turn]["seq"] + 1}
    return lines


def forked_and_never_used(lines):
    return forked_without_a_marker(lines, -1)
