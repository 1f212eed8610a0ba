"""A corrected summary, as the real host then sends it."""

from tests.support.script import Script, Use
from tests.support.stories import turns
from tests.support.tiers import FOUR_KEYS, compress, corrected, key, with_every_tier
from tests.testbed import filler

DRAFT, FINAL = filler(900, "draft").strip(), filler(1000, "final").strip()


def blocks(chat):
    return [
        (zone.level, block.turns, block.ref) for zone in chat.stored().map().zones for block in zone.blocks
    ]


def test_a_middle_summary_is_corrected_twice_in_its_place_and_still_merges(lab):
    original = with_every_tier(lab)
    chat = corrected(original, 1, DRAFT, FINAL)
    assert blocks(chat) == blocks(original)
    ref = blocks(chat)[1][2]
    assert chat.read(ref) == original.read(ref)
    request = chat.say().text
    assert request.index("〔L3｜T1") < request.index(FINAL) < request.index("〔L2｜T3")
    assert DRAFT not in request
    assert DRAFT in chat.read(chat.search(DRAFT[:60])[0]["ref"])
    assert [(done.kind, done.actor) for done in chat.stored().operations[-2:]] == [("correct", "user")] * 2

    assert compress(chat, **FOUR_KEYS).startswith("Compressed")
    assert FINAL not in chat.say().text
    assert blocks(chat)[1][:2] == (3, "T2")
    assert ref in chat.read(blocks(chat)[1][2])


def test_held_items_and_pinned_prompts_stay_in_a_corrected_summary(lab):
    script = Script().turn("Never touch main.", Use(filler(3000), "skill", {"name": "tides"}))
    chat = lab.chat(script.turn("Two.").turn("Three.").padding())
    chat.command("/shake pin T1")
    compress(chat, l0=key("T1"))
    before, after = (
        next(m for m in session.stored().show().messages if "〔L1" in m.content[0].text).content[0].text
        for session in (chat, corrected(chat, 0, FINAL))
    )
    assert all(words in before for words in ("; held skill", "; pinned T1", "Never touch main."))
    assert after == before.replace(key()["summary"], FINAL).replace(key()["title"], "Corrected")


def test_the_hosts_own_summary_can_be_corrected(start):
    original = start(profile="sdk").chat(turns(6, size=17_000))
    original.command("/compact")
    chat = corrected(original, 0, FINAL)
    assert blocks(chat) == blocks(original)
    assert FINAL in chat.say().text
    assert chat.statuses()[-2:] == [("compact", "completed"), ("correct", "completed")]
    assert chat.read(chat.search("[1:7]")[0]["ref"]) == filler(17_000, 1)
