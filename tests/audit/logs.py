"""Small stored sessions with known operations."""

from datetime import datetime
from uuid import uuid4

from tests.support.script import Script, Use, text
from tests.testbed.logs import write_log

SECRET = "swordfish"


def compacted(times=1, tool="read", words=SECRET):
    """In each of `times` turns, one result that the host then summarises."""
    script = Script()
    for _ in range(times):
        start = len(script.rows)
        script.turn(words, Use(words, tool, {"file_path": words}), answer=words)
        messages = [row for row in script.rows[start:] if "surfaceOp" in row]
        script.checkpoint([row["seq"] for row in messages if row["type"] != "system/message"], [words])
    script.add("session/title", {"title": words})
    return script


def failed_compaction(script, error=SECRET):
    owner = {"compactionId": str(uuid4()), "turn": None}
    script.add("compaction/start", owner)
    script.add("compaction/end", owner | {"error": error})
    return script


def pruned():
    script = Script().turn("Look.", Use("x" * 4000))
    [result] = [row for row in script.rows if row["type"] == "tool/result"]
    seq, message = result["seq"], result["data"]["message"] | {"content": [text("four")]}
    span = {"shadowedRange": {"start": seq, "end": seq}, "shadowedSeqs": [seq]}
    script.add("compaction/prune", span | {"shadowedTokenCount": 1008})
    over = {"op": "replace", "startSeq": seq, "endSeq": seq}
    script.add("tool/result", result["data"] | {"message": message}, surfaceOp=over, sourceEventSeqs=[seq])
    return script


def store(home, session, script, *, cwd="/projects/a", at=None, compressed=False):
    """`at` is an ISO time for every event."""
    moved = {"time": int(datetime.fromisoformat(at).timestamp() * 1000)} if at else {}
    return write_log(home, session, [row | moved for row in script.rows], cwd=cwd, compressed=compressed)
