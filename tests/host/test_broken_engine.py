"""A broken engine never breaks a chat."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from tests.support.lab import calling, interpreter
from tests.support.stories import OUTPUTS, bulky
from tests.testbed import Reply, emit

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in interpreters are shell scripts")


def test_a_killed_engine_is_replaced_unnoticed(lab):
    chat = lab.chat(bulky())
    chat.command("/shake")
    for _ in range(3):
        [engine] = lab.engines()
        engine.kill()
        assert OUTPUTS[0] not in chat.say().text
        assert chat.readable()[0] == OUTPUTS[0]


def test_a_hung_engine_is_replaced_after_its_deadline(lab):
    chat = lab.chat(bulky())
    chat.command("/shake")
    [engine] = lab.engines()
    engine.suspend()

    request = chat.say("Still there?")

    assert "Still there?" in request.text
    assert OUTPUTS[0] in request.text
    engine.wait(10)
    assert OUTPUTS[0] not in chat.say().text


def test_a_slow_session_holds_up_no_other_and_itself_waits_twice(start, tmp_path):
    slow_engine, waits = Path(__file__).parents[1] / "support" / "slow_engine.py", tmp_path / "waits"
    lab = start(python=interpreter(tmp_path / "python", f'exec "{sys.executable}" "{slow_engine}" "{waits}"'))
    slow, other = lab.chat(bulky()), lab.chat(bulky())
    lab.host.deny_tools("compress", session=slow.id)
    slow.command("/shake")  # While it is pending, every step asks the engine.
    waits.mkdir()

    def await_waits(count):
        deadline = time.monotonic() + 30
        while len(list(waits.iterdir())) < count:
            assert time.monotonic() < deadline
            time.sleep(0.02)

    with ThreadPoolExecutor() as pool:
        for count in (1, 2):
            turn = pool.submit(slow.say)
            await_waits(count)
            assert other.tool("context_map")
            assert not turn.done()
            turn.result()

    for _ in range(3):
        slow.say()
    # The third attempt ran in the background. Had a turn waited for it, its engine would be gone.
    await_waits(3)
    assert sum(psutil.pid_exists(int(wait.name)) for wait in waits.iterdir()) == 1
    assert OUTPUTS[0] not in other.shake().text


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_NOFILE"), reason="needs a limit on a running process")
def test_a_turn_completes_when_no_file_descriptors_are_left_for_a_new_engine(lab):
    chat = lab.chat(bulky())
    chat.say()
    chat.command("/shake")
    [engine], host = lab.engines(), psutil.Process(lab.host.pid)
    engine.kill()
    engine.wait(10)
    limits = host.rlimit(psutil.RLIMIT_NOFILE)
    taken = {int(link.name) for link in Path(f"/proc/{host.pid}/fd").iterdir()}
    free = [number for number in range(max(taken) + 6) if number not in taken]
    host.rlimit(psutil.RLIMIT_NOFILE, (free[4], limits[1]))

    assert OUTPUTS[0] in chat.say().text
    host.rlimit(psutil.RLIMIT_NOFILE, limits)
    assert OUTPUTS[0] not in chat.say().text


def test_steps_with_nothing_due_do_not_wait_for_the_engine(lab):
    chat = lab.chat()
    chat.say(), chat.say()
    [engine] = lab.engines()
    engine.kill()
    chat.say("Work.", Reply(calls=[emit(4000)]))
    assert lab.engines() == []
    chat.say("Work.", Reply(calls=[emit(200_000)]))
    assert len(lab.engines()) == 1


def test_without_its_python_the_chat_goes_on_and_commands_give_the_remedy(start, tmp_path):
    python = interpreter(tmp_path / "python")
    lab = start(python=python)
    chat = lab.chat(bulky())
    chat.command("/shake")
    python.unlink()
    lab.engines()[0].kill()

    assert OUTPUTS[0] in chat.say().text
    assert "ENOENT" in chat.refusal("/shake status")
    assert "dsh plugin add" in chat.say("Look.", calling("context_map")).last_result

    interpreter(python)
    assert OUTPUTS[0] not in chat.say().text


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("echo 'No module named dsh_ebb' >&2; exit 1", "No module named dsh_ebb"),
        ("""read line; echo '{"id":1,"protocol":99}'; read line""", "protocol 99"),
        ("read line; echo 'Welcome!'; read line", "not JSON"),
    ],
)
def test_an_engine_that_cannot_serve_says_why(start, tmp_path, body, cause):
    chat = start(python=interpreter(tmp_path / "python", body)).chat(bulky())
    assert cause in chat.refusal("/shake")
    assert OUTPUTS[0] in chat.say().text
    assert chat.records() == []


def test_a_workspace_cannot_inject_modules(start, tmp_path):
    workspace = tmp_path / "workspace"
    workspace.mkdir()
    (workspace / "pydantic.py").write_text("raise SystemExit('injected')")
    chat = start(cwd=workspace, env={"PYTHONPATH": str(workspace)}).chat(bulky())
    assert "scheduled" in chat.command("/shake")


def test_the_engine_ends_with_a_killed_host(lab):
    lab.chat(bulky()).command("/shake status")
    [engine] = lab.engines()
    lab.host.kill()
    deadline = time.monotonic() + 10
    while engine.is_running() and engine.status() != "zombie":
        assert time.monotonic() < deadline
        time.sleep(0.02)
    lab.restart()
