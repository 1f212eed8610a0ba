from collections import Counter

import pytest

from dsh_ebb.demo.wire import Request, compact
from tests.testbed import HostError, generate
from tests.testbed.synthetic import MIX


def followed_by(rows, *events):
    return rows + [{"seq": seq, "time": 0} | event for seq, event in enumerate(events, len(rows))]


def test_a_generated_session_follows_its_seed_and_the_mix():
    rows = generate(300_000, seed=1)
    assert rows == generate(300_000, seed=1) != generate(300_000, seed=2)
    written = Counter()
    for row in rows:
        if row["type"] in ("assistant/message", "tool/result"):
            for block in row["data"]["message"]["content"]:
                kind = "result" if row["type"] == "tool/result" else block["type"]
                written[kind] += len(block.get("text") or block["arguments"])
    assert {kind: 100 * size / written.total() for kind, size in written.items()} == pytest.approx(
        MIX, abs=1.5
    )


def test_the_host_opens_a_generated_session_and_takes_a_turn(bare):
    session = "生成 🌊/~"
    bare.store(session, generate(50_000, chinese=0.5))
    assert sum(bare.surface(session).tokens) == pytest.approx(50_000, rel=0.1)
    bare.reopen(session)
    bare.store("generated", bare.events(session))
    assert bare.prompt("generated", "carry on").finish_reason == "completed"
    assert bare.model.requests[-1].tokens > 50_000
    bare.reopen("generated")


def test_every_cut_of_a_sound_log_is_judged_sound_and_left_alone(bare):
    rows = generate(3000)
    paths = [bare.store(f"cut-{length}", rows[:length]) for length in range(len(rows))]
    before = [path.read_bytes() for path in paths]
    assert set(bare.judge(*(path.parent.name for path in paths)).values()) == {"ok"}
    assert [path.read_bytes() for path in paths] == before


def test_the_events_of_a_fork_can_be_stored_under_another_id(bare):
    bare.store("parent", generate(1000))
    bare.fork("parent", "child")
    bare.store("copy", bare.events("child"))
    assert bare.prompt("copy", "carry on").finish_reason == "completed"
    bare.reopen("copy")


@pytest.mark.parametrize("fault", ["unknown type", "idle result", "prune range"])
def test_the_judge_refuses_what_reopening_refuses(bare, name, fault):
    rows = generate(3000)
    result = next(row for row in rows if row["type"] == "tool/result")
    prompt = next(row for row in rows if row["type"] == "user/message")

    def replacing(row):
        over = {"op": "replace", "startSeq": row["seq"], "endSeq": row["seq"]}
        return {"type": row["type"], "data": row["data"], "surfaceOp": over, "sourceEventSeqs": [row["seq"]]}

    seq = result["seq"]
    span = {"shadowedRange": {"start": seq, "end": seq}, "shadowedSeqs": [seq], "shadowedTokenCount": 1}
    events, complaint = {
        "unknown type": ([{"type": "made/up", "data": {}}], "made/up"),
        "idle result": ([replacing(result)], "open turn"),
        "prune range": ([{"type": "compaction/prune", "data": span}, replacing(prompt)], "shadow price"),
    }[fault]
    bare.store(name, followed_by(rows, *events))
    assert complaint in bare.judge(name)[name]
    with pytest.raises(HostError, match=complaint):
        bare.open(name)


def test_the_model_refuses_a_call_without_its_result_and_the_reverse(bare):
    call = {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "emit", "input": {}}]}
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "x"}]}
    for messages in ([call], [result], [call, {"role": "user", "content": "hi"}, result]):
        request = Request("s", 0, compact({"messages": messages}).encode())
        assert bare.model.respond(request, is_summary=False).status == 400
