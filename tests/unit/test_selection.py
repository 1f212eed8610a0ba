"""What a shake selects, and what it never touches."""

import pytest

from dsh_ebb.domain.conversation.refs import REF
from dsh_ebb.domain.settings import Settings
from dsh_ebb.domain.shake import selection
from dsh_ebb.domain.shake.plans import Mode, Policy
from dsh_ebb.infra.replay import Replay
from tests.support.script import IMAGE, Script, Use, text
from tests.testbed import filler

BIG = filler(8000)
either_mode = pytest.mark.parametrize("mode", Mode)


def cuts(script, mode=Mode.PLAIN, **config):
    policy = Policy.of(Settings.model_validate({"protectedTokens": 0} | config))
    return selection.plan(Replay(script.rows).state.surface, mode, policy).cuts


def tools_removed(script, mode=Mode.PLAIN, **config):
    return [node.tool for cut in cuts(script, mode, **config) for node in cut.span if node.tool]


def fence(length):
    return f"```\n{'x' * (length - 8)}\n```"


@pytest.mark.parametrize(("units", "selected"), [(3996, False), (3997, True)])
def test_a_result_qualifies_from_its_threshold(units, selected):
    assert bool(cuts(Script().turn("Go.", Use("x" * units)))) is selected


@pytest.mark.parametrize(("units", "selected"), [(1596, False), (1597, True)])
def test_a_fence_qualifies_from_its_threshold(units, selected):
    assert bool(cuts(Script().turn("Go.", answer=fence(units)))) is selected


@pytest.mark.parametrize(
    ("protected", "left"), [(0, "abc"), (10, "abc"), (11, "ab"), (2018, "ab"), (2100, "a")]
)
def test_the_node_that_crosses_the_tails_limit_is_protected_whole(protected, left):
    script = Script().turn("Go.", Use(BIG, "a"), Use(BIG, "b"), Use(BIG, "c"))
    assert tools_removed(script, protectedTokens=protected) == list(left)


def test_each_text_block_of_a_result_gets_its_own_placeholder_and_other_blocks_stay():
    [cut] = cuts(Script().turn("Go.", Use([text("🧾" * 1000), IMAGE, text(""), text("x" * 2000)])))
    assert [(region.block, region.start, region.end) for region in cut.regions] == [
        (0, 0, 1000),
        (3, 0, 2000),
    ]
    assert (list(cut.edit.texts), cut.edit.texts[2]) == ([0, 2, 3], "")
    assert len({REF.search(cut.edit.texts[index])[0] for index in (0, 3)}) == 2


def test_an_offloaded_image_stays_offloaded():
    script = Script().turn("Go.", Use([text(BIG), IMAGE]))
    result = next(row["seq"] for row in script.rows if row["type"] == "tool/result")
    script.add("image/offload", {"targets": [{"seq": result, "imageIndexes": [0]}]})
    _, rewrite = Replay(script.begin("Again.").rows).writes([cuts(script)[0].edit])
    assert rewrite.row["data"]["message"]["content"][1] == IMAGE | {"offloaded": True}


@pytest.mark.parametrize("output", ["🧾" * 70, "short"])
def test_a_placeholder_must_save_both_tokens_and_characters(output):
    assert cuts(Script().turn("Go.", Use(output)), toolTextMinTokens=0) == []


def test_plain_shake_keeps_errors_read_backs_prompts_prose_and_mixed_answers():
    script = Script().turn(
        BIG + fence(4000),
        Use(BIG, error=True),
        Use(BIG, "shake_read"),
        {"uses": [Use("ok")], "say": fence(4000)},
        answer=BIG + "\n```\n" + BIG,
    )
    script.begin("Think.").step(say=fence(4000), think="hm").end()
    assert cuts(script) == []


def test_the_word_error_does_not_protect_a_good_result():
    assert tools_removed(Script().turn("Go.", Use("error " * 1000, "plan"))) == ["plan"]


def test_large_blocks_go_in_order_and_small_ones_stay():
    xml = f"<data>\n<row>\n{filler(2000)}\n</row>\n</data>"
    [cut] = cuts(Script().turn("Go.", answer=f"😀 one\n{fence(2000)}\ntwo\n{fence(20)}\n{xml}\nend"))
    assert REF.sub("REF", cut.edit.text).splitlines()[2:-1] == [
        "😀 one",
        '[Removed code block, 2000 chars; shake_read ref="REF"]',
        "two",
        *fence(20).splitlines(),
        f'[Removed XML block, {len(xml)} chars; shake_read ref="REF"]',
        "end",
    ]


@either_mode
def test_protected_tools_follow_the_setting(mode):
    script = Script().turn("Go.", Use(BIG, "skill"), Use(BIG, "notes"))
    assert tools_removed(script, mode) == ["notes"]
    assert tools_removed(script, mode, protectedTools=["Notes"]) == ["skill"]


@either_mode
def test_no_setting_frees_a_question_the_latest_plan_or_the_latest_to_do_list(mode):
    script = Script().turn(
        "Go.",
        Use("Plan approved " + BIG, "exit_plan_mode"),
        Use(BIG, "todo_write"),
        [Use(BIG, "ask_user_question"), Use(BIG, "beside_question")],
        [Use("Plan approved " + BIG, "exit_plan_mode"), Use(BIG, "beside_plan")],
        [Use(BIG, "todo_write"), Use(BIG, "beside_list")],
        Use("The user dismissed the plan review", "exit_plan_mode"),
        Use("bad list", "todo_write", error=True),
    )
    removed = tools_removed(script, mode, protectedTools=[])
    assert removed == ["exit_plan_mode", "todo_write", "beside_question", "beside_plan", "beside_list"]


def test_deep_takes_small_and_failed_results_and_the_text_beside_an_image():
    script = Script().turn(
        "Go.",
        Use(filler(900), "small"),
        Use(filler(900), "failed", error=True),
        Use([text(BIG), IMAGE], "image"),
    )
    assert tools_removed(script, Mode.DEEP) == ["small", "failed", "image"]


def test_in_a_step_that_must_stay_deep_removes_what_plain_would():
    beside_skill = [Use(BIG, "skill"), Use(BIG, "a"), Use("small", "b")]
    script = Script().turn("Go.", beside_skill, [Use(BIG, "c"), Use(BIG, "in_tail")])
    spans = [cut.span for cut in cuts(script, Mode.DEEP, protectedTokens=100)]
    assert [[node.tool for node in span] for span in spans] == [["a"], ["c"]]


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        ({"command": "# Clean up.\n\n# All of it.\ncd /repo && rm -rf build\nls"}, "rm -rf build"),
        ({"pattern": "#include", "path": "src"}, "#include src"),
        ({"queries": ["first", "second"]}, "first"),
        ({"path": "a/" * 60 + "main.py"}, "…" + "a/" * 36 + "main.py"),
        ({"content": "file content"}, ""),
    ],
)
def test_a_call_is_described_by_its_main_argument(arguments, shown):
    [cut] = cuts(Script().turn("Go.", Use(BIG, "tool", arguments)), Mode.DEEP)
    assert cut.edit.text.splitlines()[2].partition(f" ({len(BIG)} chars) →")[0] == f"- tool {shown}".rstrip()


def test_any_other_message_ends_a_run():
    script = Script().begin("Go.").step([Use(BIG)]).step([Use(BIG)])
    script.user("A subagent has finished.", "subagent-settled")
    assert [len(cut.span) for cut in cuts(script.step([Use(BIG)]).end(), Mode.DEEP)] == [4, 2]
