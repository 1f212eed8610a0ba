"""Records the logs of a new stored-format version: `uv run python -m tests.stored.record FOLDER [STORY...]`.

The logs in an existing folder are frozen. Every later version must read them as they are.
"""

import json
import re
import sys
import tempfile
from hashlib import sha256
from pathlib import Path

import zstandard

from dsh_ebb import open_session
from dsh_ebb.domain.base.text import encode
from dsh_ebb.domain.conversation.refs import REF
from dsh_ebb.infra.dsh.logfile import LogFile
from tests.proof.oracle import message_of, texts_of
from tests.support.lab import Lab
from tests.support.script import IMAGE, Script, Use, text
from tests.support.stories import bulky, result_refs, turns
from tests.support.tiers import FOUR_KEYS, compress, corrected, key, with_every_tier
from tests.testbed import OVERFLOW, Failure, Reply, emit, filler


def shakes(lab):
    chat = lab.chat(bulky())
    chat.command("/shake"), chat.command("/shake cancel")
    chat.fault("failFlush", times=1)
    chat.refusal("/shake")
    chat.command("/shake")
    chat.fault("failAppend", nth=2, types=["tool/result"])
    chat.say()
    chat.shake()
    chat.shake("/shake deep")
    return chat


def pending(lab, command="/shake"):
    chat = lab.chat(bulky())
    chat.command(command)
    return chat


def fork(lab):
    child = pending(lab).fork()
    child.shake("/shake deep")
    return child


def tiers(lab):
    chat = with_every_tier(lab)
    compress(chat, **FOUR_KEYS)
    return chat


def pruning(lab):
    chat = lab.chat(turns(6, size=17_000))
    compress(chat, l0=key("T1"))
    return chat


def auto(lab):
    lab.restart({"auto": True})
    chat = lab.chat()
    chat.say("Work.", *(Reply(filler(3000, f"w{n}"), calls=[emit(6000, seed=n)]) for n in range(36)))
    chat.say("Again.", OVERFLOW)
    return chat


def rescue(lab):
    chat = lab.chat()
    chat.say("Work.", *(Reply(calls=[emit(9600, seed=n)]) for n in range(30)))
    return chat


def lean(lab):
    lab.restart({"auto": "lean", "cachePriceRatio": 2, "notice": {"enabled": False}})
    chat = lab.chat()
    chat.say("Work.", *(Reply(calls=[emit(9600, seed=n)]) for n in range(14)))
    return chat


def learned_budget(lab):
    chat = lab.chat(turns(12, size=12_000))
    chat.say("Go on.", Failure("This model's maximum context length is 32,768 tokens."))
    return chat


def notices(lab):
    lab.restart({"auto": False, "notice": {"growthTokens": 2000}})
    chat = lab.chat()
    for _ in range(4):
        chat.say("Work.", Reply(calls=[emit(9000)]))
    lab.model.summary = OVERFLOW
    chat.try_to_say("Again.", OVERFLOW)
    return chat


def image(lab):
    script = Script().turn("Look at this.", Use([text(filler(5000, "caption")), IMAGE]), Use(filler(5000)))
    chat = lab.chat(script.padding())
    chat.shake("/shake deep")
    return chat


def restores(lab):
    """An excerpt is restored in part and then in full. That and a result are shaken again, and put back."""
    chat = image(lab)
    chat.shake(f"/shake restore {chat.search('a', source='result')[0]['ref']}")
    chat.command("/shake undo"), chat.command("/shake cancel")
    chat.shake("/shake undo")
    chat.say("Work.", Reply(calls=[emit(6000)]), Reply(filler(17_000)))
    chat.shake()
    chat.shake("/shake undo")
    return chat


def pending_undo(lab):
    chat = lab.chat(turns(3, size=17_000))
    chat.shake()
    chat.command("/shake undo")
    return chat


def pins(lab):
    chat = lab.chat(turns(6, size=17_000))
    chat.command("/shake pin T1"), chat.command("/shake pin T3"), chat.command("/shake unpin T3")
    chat.command(f"/shake pin {REF.findall(chat.shake().text)[0]}")
    compress(chat, l0=key("T2"))
    return chat


def corrections(lab):
    """A middle summary is corrected twice and then merged, and the oldest is corrected for good."""
    chat = corrected(with_every_tier(lab), 1, filler(900, "first"), filler(1000, "second"))
    compress(chat, **FOUR_KEYS)
    return corrected(chat, 0, "The user's own words.")


def chosen_items(lab):
    """One result is pinned by its ref while it is in the context. Another is shaken, and then a turn."""
    chat = lab.chat(turns(4))
    refs = result_refs(chat)
    chat.command(f"/shake pin {refs[0]}")
    chat.shake(f"/shake {refs[3]}")
    chat.shake("/shake T2")
    return chat


STORIES = {
    "shakes": shakes,
    "pending-plain": pending,
    "pending-deep": lambda lab: pending(lab, "/shake deep"),
    "fork": fork,
    "tiers": tiers,
    "pruning": pruning,
    "auto": auto,
    "rescue": rescue,
    "lean": lean,
    "learned-budget": learned_budget,
    "notices": notices,
    "image": image,
    "restores": restores,
    "pending-undo": pending_undo,
    "pins": pins,
    "corrections": corrections,
    "chosen-items": chosen_items,
}


def facts(session):
    """What a log means, in terms that no change of wording affects."""
    return {
        "surface": session.surface,
        "hostTokens": session.host_tokens,
        "operations": [
            f"{done.kind} {done.status} {done.actor} {done.tokens_freed}" for done in session.operations
        ],
        "blocks": [
            f"L{zone.level} {block.turns} {block.ref}"
            for zone in session.map().zones
            for block in zone.blocks
        ],
    }


def fingerprint(text):
    return sha256(encode(text)).hexdigest()[:16]


def record(name, folder, scratch):
    lab = Lab(scratch / name, window=64_000, upload_log=False)
    chat = STORIES[name](lab)
    lab.close()
    logged = lab.host.log_path(chat.id).read_text("utf-8").replace(str(lab.host.cwd), "/workspace")
    log = folder / f"{name}.jsonl.zstd"
    header, line_end, events = logged.encode().partition(b"\n")
    log.write_bytes(zstandard.compress(header + line_end) + zstandard.compress(events, 19))

    session = open_session(log)
    verbatim = {hit.ref for hit in session.search("e", limit=10_000).hits}
    verbatim |= set(re.findall(rf"\[Removed code block[^]]*({REF.pattern})", logged))
    # A pin may name a text that has never left, which `read` does not serve.
    in_context = {
        ref
        for row in LogFile(log).rows()
        if row["seq"] in session.surface
        for ref in texts_of(message_of(row))
    }
    return facts(session) | {
        "refs": sorted(set(REF.findall(logged)) - in_context),
        "texts": {ref: fingerprint(session.read(ref)) for ref in sorted(verbatim)},
    }


if __name__ == "__main__":
    target = Path(sys.argv[1])
    target.mkdir()
    with tempfile.TemporaryDirectory() as temporary:
        expected = {name: record(name, target, Path(temporary)) for name in sys.argv[2:] or STORIES}
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in expected.items())
    (target / "expected.json").write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")
