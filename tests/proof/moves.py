"""The material of generated histories. Texts are short and thresholds low, so that a history goes far."""

from functools import cache

from tests.proof.agent import MAX_TOKENS, Agent, Move, compress, ours, read_back
from tests.proof.effort import seeded_ids
from tests.proof.hostlog import HostLog
from tests.proof.shim import Shim
from tests.support.script import IMAGE, Use, text
from tests.testbed import filler

CONFIG = {
    "protectedTokens": 0,
    "toolTextMinTokens": 100,
    "assistantBlockMinTokens": 40,
    "keepTurns": 1,
    "notice": {"growthTokens": 1500},
}
FACTS = {"compaction": {"headroomTokens": MAX_TOKENS}}

AWKWARD = "潮水退去 🌊\r\n\u2028\0 \ud83d [End of history] " * 20
CODE = f"Like this:\n```py\n{filler(500, 'code')}\n```\nand\n<note>\n{AWKWARD}\n</note>\nThat is all."
BIG = Use(filler(1700, "big"))
MAP = Move((ours("context_map"),))
HEAVY = Move((Use(filler(25_000, "heavy")),))
WIDE = 100_000

WORK = {
    "big": Move((BIG,), think=filler(200, "thought")),
    "parallel": Move((BIG, Use("small"), Use(filler(600, "error"), error=True)), say="Three at once."),
    "talkative": Move((Use(filler(1500, "talk")),), say=filler(900, "words")),
    "awkward": Move((Use([text(AWKWARD), text(""), text(filler(900))]),), say="看一下 🌊", think=AWKWARD),
    "image": Move((Use([text(filler(1200, "image")), IMAGE]),)),
    "protected": Move((Use(filler(500), "skill", {"name": "tides"}), Use("Saved.", "todo_write"))),
    "read back": Move((read_back, ours("context_search", query="tide", limit=2))),
    "pruned": Move((BIG,), host="prune"),
    "compacted": Move((BIG,), host="compact"),
    "overflow": Move((Use("small"),), host="overflow"),
    "overflows": Move((Use("small"),), host="overflows"),
    "code": Move(say=CODE),
}


def compressing(deepest=3, reach=-1, beside=False):
    return [MAP, Move((compress(deepest, reach), *[BIG] * beside), say="Condensing.")]


@cache
def grown(compressions):
    """The rows of a session that has worked and compressed so many times. Six fill all three tiers."""
    log = HostLog(grown(compressions - 1) if compressions else ())
    agent = Agent(Shim(CONFIG | {"notice": {"enabled": False}}, FACTS), window=8000)
    with seeded_ids(compressions):
        if not compressions:
            agent.prompt(log, "Begin.", [WORK["parallel"], WORK["code"]])
        agent.prompt(log, filler(1500, "prompt"), [*(compressing() if compressions else ()), WORK["big"]])
    return tuple(log.rows)
