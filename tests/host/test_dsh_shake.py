"""Sessions that hold dsh-shake's records."""

import hashlib

from tests.support.script import Script, Use
from tests.testbed import filler

CODE = f"```\n{filler(2000)} 🧾\n```"


def with_request(status=None):
    script = Script().turn("Go.", Use("ok"), answer=f"😀 first\n{CODE}\nlast")
    answer = script.rows[-3]
    script.padding()
    units = CODE.encode("utf-16-le")
    region = {
        "eventSeq": answer["seq"],
        "messageId": answer["data"]["message"]["id"],
        "kind": "assistant-code",
    }
    region |= {"blockIndex": 0, "start": 9, "end": 9 + len(units) // 2}
    region["checksum"] = f"sha256:{hashlib.sha256(units).hexdigest()}"
    owner = {"operationId": "op", "sessionId": "s0", "requestSeq": len(script.rows)}
    request = owner | {"policy": {}, "regions": [region]}
    for result in [None, *([owner | {"status": status}] if status else [])]:
        script.user("状态", "dsh-shake-control", schemaVersion=1, current=request, lastResult=result)
    return script, f"shake:1:op:{owner['requestSeq']}:0"


def test_its_pending_request_is_adopted_and_its_ref_then_reads(lab):
    script, ref = with_request()
    chat = lab.chat(script)
    assert "already pending" in chat.refusal("/shake")
    assert "No text removed" in chat.tool_error("shake_read", ref=ref)

    assert CODE not in chat.say().text

    assert [chat.read(ref)] == chat.readable() == [CODE]
    assert {event["data"]["id"] for event in chat.events("plugin:")} == {"op"}
    assert [(done.actor, done.status) for done in chat.stored().operations] == [("dsh-shake", "completed")]


def test_its_failed_request_is_not_retried_and_locks_nothing(lab):
    chat = lab.chat(with_request("failed")[0])
    assert CODE in chat.say().text
    assert CODE not in chat.shake().text
