"""Scripted ways for the model to compress."""

from dsh_ebb.demo.anchors import anchors_in
from tests.proof.oracle import message_of, texts_of
from tests.proof.shim import Shim
from tests.support.lab import calling
from tests.support.script import Script
from tests.support.stories import turns
from tests.testbed import Reply, filler


def key(to=None, size=600, title="Earlier work"):
    return {"title": title, "summary": filler(size, "summary")} | ({"to": to} if to else {})


def compress(chat, *siblings, **keys):
    """Look at the map, then compress. Returns the receipt."""
    call = calling("compress", **keys)
    chat.say("Tidy up.", calling("context_map"), Reply("Compressing.", calls=[*call.calls, *siblings]))
    results = [
        event["data"]["message"] for event in chat.events("tool/result") if event["surfaceOp"] == "append"
    ]
    return results[-1 - len(siblings)]["content"][0]["text"]


def corrected(chat, index, *texts):
    """A copy of the session, in which the user has rewritten one summary with each text in turn.

    Only the web app can ask for that, so the engine is driven directly, and the host opens what it wrote.
    """
    log, shim = Script(chat.events()), Shim({}, {})
    surface = chat.host.surface(chat.id).seqs
    block = [seq for seq in surface if "compactionId" in message_of(log.rows[seq])["source"]][index]
    for text in texts:
        reply = shim.correct(log, next(iter(texts_of(message_of(log.rows[block])))), "Corrected", text)
        assert not reply.get("error"), reply["text"]
        block = len(log.rows) - 2
    return chat.lab.chat(log)


def offered(chat):
    return anchors_in(chat.tool("context_map"))


def layout(chat):
    return [(zone.level, block.turns) for zone in chat.stored().map().zones for block in zone.blocks]


def with_every_tier(lab):
    """A session in which all four keys are on offer."""
    chat = lab.chat(turns(12))
    compress(chat, l0=key("T1", 1500))
    compress(chat, l0=key("T2", 1500))
    compress(chat, l0=key("T3", 1500), l1=key("1", 1000))
    compress(chat, l0=key("T4", 1500), l1=key("1", 1000))
    compress(chat, l0=key("T5", 1500), l1=key("1", 1000), l2=key("1", 700))
    assert layout(chat) == [(3, "T1"), (2, "T2"), (2, "T3"), (1, "T4"), (1, "T5")]
    return chat


FOUR_KEYS = {"l0": key("T7"), "l1": key("1"), "l2": key("1", 400), "l3": key(size=300)}
