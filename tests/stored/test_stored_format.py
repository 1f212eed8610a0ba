"""What a released version wrote keeps opening, whole. Never edit or re-record these logs."""

import json
from pathlib import Path

import pytest
from blake3 import blake3

from dsh_ebb import open_session
from dsh_ebb.domain.shake.lifecycle import Trigger
from dsh_ebb.domain.state import RECORDS
from dsh_ebb.infra.dsh.logfile import LogFile
from tests.stored.record import facts, fingerprint
from tests.support.stories import OUTPUTS

LOGS = sorted(Path(__file__).parent.glob("v*/*.jsonl.zstd"))
each_log = pytest.mark.parametrize("log", LOGS, ids=lambda log: f"{log.parent.name}/{log.name}")


def expectations(log):
    return json.loads(log.with_name("expected.json").read_bytes())[log.name.partition(".")[0]]


@each_log
def test_it_means_what_it_meant_and_every_ref_reads(log):
    session, expected = open_session(log), expectations(log)
    assert session.verify().findings == []
    assert facts(session).items() <= expected.items()
    assert all(map(session.read, expected["refs"]))
    assert {ref: fingerprint(session.read(ref)) for ref in expected["texts"]} == expected["texts"]


@each_log
def test_it_takes_a_turn_and_a_pending_shake_runs(lab, log):
    stored = LogFile(log)
    chat = lab.chat(
        list(stored.rows()),
        header={"isSeeded": True, "parentSession": "p"} if stored.header.is_seeded else None,
    )
    request = chat.say()
    assert chat.stored().pending is None
    assert OUTPUTS[0] not in request.text


def test_the_logs_cover_every_record_and_every_kind_of_replacement():
    rows = [row for log in LOGS for row in LogFile(log).rows()]
    assert {row["type"] for row in rows} >= {f"plugin:dsh-ebb/{record.name}" for record in RECORDS}
    replacing = [
        row["data"].get("message", row["data"]) for row in rows if isinstance(row.get("surfaceOp"), dict)
    ]
    kinds = {message["source"]["kind"] for message in replacing}
    assert kinds >= {"tool", "dsh-ebb-excerpt", "dsh-ebb-restored", "dsh-ebb-note", "compact-checkpoint"}
    orders = [row["data"] for row in rows if row["type"].endswith("shake-scheduled")]
    assert {order["trigger"] for order in orders} == set(Trigger) - {Trigger.ADOPTED}
    assert any(order["collapsed"] for order in orders)
    assert {row["data"]["mode"] for row in rows if row["type"].endswith("restore-scheduled")} == {
        "undo",
        "restore",
    }
    excerpts = [message["content"][0]["text"] for message in replacing if "regions" in message["source"]]
    assert any("chars) → shake:2:" in excerpt and "\n- image " in excerpt for excerpt in excerpts)


def test_the_python_api_keeps_the_shapes_of_the_first_release():
    session = open_session(Path(__file__).parent / "v1" / "pending-plain.jsonl.zstd")
    assert session.operations[-1].model_dump()["time"] == session.pending.time
    assert session.header.delegation_depth == 0


def test_a_ref_is_computed_as_the_specification_says():
    log = Path(__file__).parent / "v1" / "shakes.jsonl.zstd"
    result = next(row["data"]["message"] for row in LogFile(log).rows() if row["type"] == "tool/result")
    text = result["content"][0]["text"]
    encoding = "\0".join(["text", result["id"], "0", "0", str(len(text)), text]).encode()
    assert open_session(log).read(f"shake:2:{blake3(encoding).hexdigest()[:12]}") == text
