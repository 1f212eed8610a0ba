"""The stdio protocol: each bad line gets one refusal, and the next good line its answer."""

import io
import json
import os
import subprocess
import sys

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_ebb.engine.protocol import PROTOCOL_VERSION
from dsh_ebb.engine.service import Engine
from dsh_ebb.infra.dsh.bundle import engine_command
from dsh_ebb.infra.jsonlines import MAX_LINE_BYTES
from dsh_ebb.infra.stdio import serve
from tests.proof.effort import examples
from tests.proof.inputs import damaged
from tests.proof.moves import CONFIG, FACTS, grown

fuzz = examples(200, 10_000)
HELLO, GREETING = {"op": "hello", "id": 77}, {"id": 77, "protocol": PROTOCOL_VERSION}
ROWS = list(grown(1))
EVENTS = {"op": "events", "session": 1, "events": ROWS}
ABOUT = {"id": 5, "session": 1, "seq": len(ROWS), "config": CONFIG | {"auto": True}, "facts": FACTS}
SHAKE = ABOUT | {"op": "command", "name": "shake", "input": "deep", "idle": True, "language": "en"}
REQUESTS = [
    SHAKE,
    ABOUT | {"op": "step"},
    ABOUT | {"op": "stopping"},
    ABOUT | {"op": "failure", "code": "CONTEXT_WINDOW_EXCEEDED"},
    ABOUT | {"op": "tool", "name": "context_map", "arguments": {}},
    {"op": "check", "id": 5, "config": CONFIG, "language": "zh"},
    {"op": "close", "session": 1},
    HELLO,
]
lines = st.one_of(
    st.binary(max_size=40).map(lambda noise: noise.replace(b"\n", b"")),
    st.sampled_from(REQUESTS).flatmap(damaged).map(lambda message: json.dumps(message).encode()),
    st.sampled_from([b'{"id":1e999}', b'{"id":NaN}', b"[" * 100_000, b'{"id":' + b"9" * 5000 + b"}"]),
)


def line_of(message):
    return (message if isinstance(message, bytes) else json.dumps(message).encode()) + b"\n"


def parsed(line):
    """As strictly as JavaScript would."""
    answer = json.loads(line.decode("ascii"), parse_constant=pytest.fail)
    assert "hit a bug" not in answer.get("text", "")
    return answer


def converse(*messages):
    sink = io.BytesIO()
    engine = Engine()
    serve(engine.handle, engine.refuse, io.BytesIO(b"".join(map(line_of, messages))), sink)
    return list(map(parsed, sink.getvalue().splitlines()))


@fuzz
@given(lines)
def test_any_line_gets_at_most_one_answer_and_leaves_the_engine_listening(line):
    *answers, last = converse(EVENTS, line, HELLO)
    assert len(answers) <= 1
    assert last == GREETING


def test_an_id_that_json_cannot_hold_is_not_echoed():
    [answer] = converse(b'{"id":1e999}')
    assert answer["id"] is None


def test_an_overflow_before_any_system_prompt_writes_nothing():
    assert converse(REQUESTS[3] | {"seq": 0}) == [{"id": 5}]


def test_a_transaction_left_open_past_its_turn_does_not_block_later_steps():
    rows = [row | {"type": "session/title"} if row["type"] == "compaction/end" else row for row in ROWS]
    assert converse(EVENTS | {"events": rows}, ABOUT | {"op": "step"}) == [{"id": 5}]


@fuzz
@given(st.integers(0, len(ROWS) - 1), st.data())
def test_a_damaged_event_is_replayed_or_named_and_every_request_is_answered(seq, data):
    rows = [*ROWS[:seq], data.draw(damaged(ROWS[seq])), *ROWS[seq + 1 :]]
    answers = converse(EVENTS | {"events": rows}, *REQUESTS[:5])
    assert [answer["id"] for answer in answers] == [5] * 5
    if "writes nothing" in answers[0]["text"]:
        assert not any("writes" in answer for answer in answers)


@pytest.fixture
def engine(tmp_path):
    command = engine_command(sys.executable)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=os.environ | {"DSH_HOME": str(tmp_path)}, **pipes) as process:
        yield process
        assert process.communicate(timeout=60) == (b"", b"")
        assert process.returncode == 0


def ask(engine, message):
    engine.stdin.write(line_of(message))
    engine.stdin.flush()
    return parsed(engine.stdout.readline())


def test_a_real_engine_outlives_any_line(engine):
    @fuzz
    @given(lines)
    def send(line):
        answer = ask(engine, line + b"\n" + json.dumps(HELLO | {"id": -77}).encode())
        if answer["id"] != -77:
            answer = parsed(engine.stdout.readline())
        assert answer == GREETING | {"id": -77}

    send()


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_AS"), reason="needs a memory cap on a running process")
def test_a_line_longer_than_the_memory_cap_is_refused_and_its_session_turns_read_only(engine):
    assert ask(engine, HELLO) == GREETING
    process = psutil.Process(engine.pid)
    cap = process.memory_info().vms + 4 * MAX_LINE_BYTES
    process.rlimit(psutil.RLIMIT_AS, (cap, cap))
    engine.stdin.write(line_of(EVENTS) + b'{"op":"events","session":1,"events":[{"data":"')
    for _ in range(cap // 2**20 + 1):
        engine.stdin.write(b"x" * 2**20)

    assert "longer than the limit" in ask(engine, b'"}]}')["text"]
    refusal = ask(engine, SHAKE | {"seq": len(ROWS) + 1})
    assert "too large" in refusal["text"]
    assert "writes" not in refusal
    assert ask(engine, line_of(EVENTS | {"session": 2}) + json.dumps(SHAKE | {"session": 2}).encode())[
        "writes"
    ]
