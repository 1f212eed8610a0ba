"""Scripted ways for the model to compress."""

from dsh_ebb.demo.anchors import anchors_in
from tests.support.lab import calling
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
