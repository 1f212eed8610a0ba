"""Which checkpoints are blocks."""

import pytest

from dsh_ebb.domain.conversation.nodes import Heading
from dsh_ebb.domain.conversation.refs import REF
from dsh_ebb.domain.pressure.context_map import context_map
from dsh_ebb.domain.pressure.host import HostFacts
from dsh_ebb.domain.settings.config import Config
from dsh_ebb.domain.tiers.offers import Obstacle, block_text
from dsh_ebb.infra.dsh.originals.ebbing_context import heading_in
from dsh_ebb.infra.replay import Replay
from dsh_ebb.services.session import OpenSession
from tests.support.script import IMAGE, Script, text
from tests.support.stories import turns


def surface(script):
    return [node.seq for node in Replay(script.rows).state.surface]


def mapped(script, **config):
    return context_map(OpenSession(Replay(script.rows), Config.parse(config), HostFacts()).next_step())


def blocks(script):
    return [(zone.level, block.turns, block.title) for zone in mapped(script).zones for block in zone.blocks]


@pytest.mark.parametrize(
    ("line", "heading"),
    [
        ("〔L2｜T16–T19｜ev 4121–4390〕Title\nbody", Heading(2, "Title")),
        ("〔 ev 1-2+ ｜ new ｜ L3 ｜T?–T4+〕标题", Heading(3, "标题")),
        ("〔T1–T2〕No tier", Heading(1, "No tier")),
        ("〔Legacy title〕", Heading(1, "Legacy title")),
        ("Intro\n〔L1｜T1〕Second line", None),
    ],
)
def test_headers_of_every_version_are_read(line, heading):
    assert heading_in(line) == heading


def test_dsh_ebbing_contexts_blocks_are_ordinary_and_their_coverage_comes_from_events():
    script = turns(6)
    script.checkpoint(
        surface(script)[1:9], ["〔L1｜T7–T99+｜ev 0–1〕Old\nThis is an automatically…"], "ic-a-b"
    )
    script.checkpoint(surface(script)[1:2], ["〔L2｜T?〕Merged\n…"], "ic-a-c")
    assert blocks(script) == [(2, "T1–T2", "Merged")]
    assert mapped(script).zones[-1].to == ("T3", "T4")
    operations = Replay(script.rows).operations
    assert [(done.kind, done.actor) for done in operations] == [("compress", "dsh-ebbing-context")] * 2


def test_a_host_checkpoint_is_l3_only_at_the_front():
    front, middle = turns(6), turns(6)
    front.checkpoint(surface(front)[1:7], ["Preamble", "The summary.", "</compacted-summary>"])
    middle.checkpoint(surface(middle)[5:9], ["Preamble", "The summary.", "</compacted-summary>"])
    assert (blocks(front), blocks(middle)) == ([(3, "T1–T2", "The summary.")], [])
    assert mapped(front).zones[-1].to == mapped(middle).zones[-1].to[1:] == ("T2", "T3", "T4")


def test_a_checkpoint_outside_a_transaction_is_no_block():
    script = turns(4)
    script.user("〔L1｜T1〕Pasted", "compact-checkpoint", compactionId="x")
    assert (blocks(script), mapped(script).obstacle) == ([], None)


def test_someone_elses_open_transaction_disables_compress_until_a_restart():
    script = turns(4)
    script.add("compaction/start", {"compactionId": "x", "turn": None})
    assert mapped(script).obstacle is Obstacle.OPEN_TRANSACTION
    script.add("session/end-seed", {})
    assert mapped(script).obstacle is None


@pytest.mark.parametrize(("keep", "anchors"), [(1, ("T1", "T2", "T3")), (2.9, ("T1", "T2")), (4, ())])
def test_keep_turns_counts_finished_turns(keep, anchors):
    assert mapped(turns(4), keepTurns=keep).zones[-1].to == anchors


def test_an_anchor_that_no_summary_could_shrink_is_not_offered():
    script = Script().turn("Hi.").turn("x " * 2000).turn("Three.").turn("Four.")
    assert mapped(script).zones[-1].to == ("T2",)
    assert mapped(turns(3, size=400)).zones[-1].obstacle is Obstacle.TOO_LITTLE


def test_with_no_window_known_there_is_no_line_and_no_quota():
    shown = mapped(turns(3))
    assert {
        shown.usage.budget,
        shown.usage.line,
        *(zone.quota for zone in shown.zones),
    } == {None}


def test_an_empty_message_costs_nothing_and_a_range_may_span_it():
    script = turns(2)
    empty = script.user([], "another-plugin")
    script.turn("Three.", answer="x " * 900).turn("Four.").turn("Five.")
    nodes = surface(script)
    script.checkpoint(nodes[1:9], ["〔L1｜T1–T2〕First"])
    script.checkpoint(nodes[nodes.index(empty) + 1 :][:2], ["〔L1｜T3〕Second"])
    assert (len(blocks(script)), mapped(script).obstacle) == (2, None)


def test_a_merge_adds_up_images_and_keeps_the_skills_below_it():
    script = Script().turn([text("Look."), *[IMAGE] * 100])
    script.user("Instructions.", "skill-invocation", name="review")
    script.turn([IMAGE])
    script.checkpoint(surface(script)[1:4], ["〔L1｜T1〕First"])
    _, *span = Replay(script.rows).state.surface
    block = REF.sub("REF", block_text(2, span, "Title", "Summary"))
    assert block.endswith("; held skill review → REF, images: 101]")


def test_our_own_block_takes_its_tier_from_its_events_and_not_from_its_text():
    script = turns(6)
    script.checkpoint(surface(script)[1:9], ["〔L3｜T1–T2〕Title\nSummary"], "ebb-operation-l0")
    assert blocks(script) == [(1, "T1–T2", "Title")]
