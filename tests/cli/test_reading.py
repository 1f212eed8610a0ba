"""The reading commands, run as a user runs them."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from dsh_ebb.domain.conversation.refs import REF
from dsh_ebb.infra.dsh.home import Home
from tests.setup.profiles import make_profile
from tests.support.lab import Lab
from tests.support.script import Script, Use
from tests.testbed import Reply, emit, filler

HOSTILE = "\x1b]0;title\x07\x9b2J\u202e 端口 \ud83d\r\n" + filler(5000)
COMMAND = [sys.executable, "-m", "dsh_ebb.cli"]


def run(*arguments, code=0, **env):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, env=os.environ | env, check=False
    )
    assert done.returncode == code, done.stderr
    assert b"Traceback" not in done.stderr
    return done


@pytest.fixture(scope="module", params=["sdk-minimal", "sdk"])
def chat(request, tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("家 home"), profile=request.param)
    script = (
        Script().turn("Go \x1b[31m.", Use(HOSTILE, "bash", {"command": "cat \x1b[2J"})).turn("Two.").padding()
    )
    chat = lab.chat(script, "chat one")
    chat.before = lab.host.surface(chat.id)
    [chat.ref] = REF.findall(chat.shake().text)
    lab.host.flush(chat.id)
    chat.cli = lambda *arguments, **options: run(*arguments, DSH_HOME=str(lab.home), **options)
    yield chat
    lab.close()


def test_a_session_is_an_id_a_prefix_a_folder_or_a_file(chat):
    log, measured = chat.host.log_path(chat.id), chat.host.surface(chat.id)
    for session in (chat.id, "ch", log.parent, log):
        found = json.loads(chat.cli("map", session, "--json").stdout)
        assert (found["surface"], found["hostTokens"]) == (measured.seqs, sum(measured.tokens))


@pytest.mark.parametrize("command", ["map", "preview", "report"])
def test_a_bad_setting_gives_the_result_with_a_note(chat, tmp_path, command):
    make_profile(Home(tmp_path), "- {id: dsh-ebb, config: {keepTurn: 1, auto: !!js process.env.AUTO}}")
    output = ["-o", tmp_path / "report.html"] if command == "report" else []
    done = run(command, chat.host.log_path(chat.id), "--home", tmp_path, "--json", *output)
    assert json.loads(done.stdout)
    assert done.stderr.decode().splitlines() == [
        "dsh-ebb: Ignored in profile 'web': keepTurn: no such setting; did you mean keepTurns?",
        "dsh-ebb: Ignored in profile 'web': auto: only DSH can evaluate !!js",
    ]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_output_that_cannot_be_written_is_one_line(chat):
    log = chat.host.log_path(chat.id)
    for arguments in (["read", log, chat.ref], ["verify", log], ["--help"]):
        with Path("/dev/full").open("wb") as output:
            done = subprocess.run([*COMMAND, *arguments], stdout=output, stderr=subprocess.PIPE, check=False)
        [line] = done.stderr.splitlines()
        assert line.startswith(b"dsh-ebb: Cannot write the output: ")
        assert done.returncode == 1


def test_a_reader_that_stops_early_gets_no_complaint(chat):
    """As in `dsh-ebb show | head`."""
    log = chat.host.log_path(chat.id)
    for arguments in (["show", log], ["read", log, chat.ref], ["verify", log], ["--help"]):
        reader, writer = os.pipe()
        os.close(reader)
        with os.fdopen(writer, "wb") as output:
            done = subprocess.run([*COMMAND, *arguments], stdout=output, stderr=subprocess.PIPE, check=False)
        assert (done.returncode, done.stderr) == (1, b"")


def test_the_map_travels_in_time(chat):
    at = chat.events("plugin:")[0]["seq"]
    assert json.loads(chat.cli("map", chat.id, "--at", at, "--json").stdout)["surface"] == chat.before.seqs
    assert "█" in chat.cli("map", chat.id).stdout.decode()
    assert b"no event 9999" in chat.cli("map", chat.id, "--at", 9999, code=1).stderr


def test_redirected_read_is_the_exact_original_in_any_locale(chat):
    done = chat.cli("read", chat.host.log_path(chat.id), chat.ref, LC_ALL="C", PYTHONIOENCODING="gbk")
    assert done.stdout == HOSTILE.encode("utf-8", "surrogatepass")
    assert json.loads(chat.cli("read", chat.id, chat.ref, "--json").stdout)["text"] == HOSTILE


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
def test_no_control_sequence_reaches_a_terminal(chat, encoding):
    log = str(chat.host.log_path(chat.id))
    for arguments in (
        ["read", log, chat.ref],
        ["search", log, "端口"],
        ["map", log],
        ["show", log],
        ["removed", log],
        ["preview", log, "--deep"],
    ):
        screen, terminal = os.openpty()
        env = os.environ | {"PYTHONIOENCODING": encoding}
        with subprocess.Popen([*COMMAND, *arguments], stdout=terminal, env=env) as process:
            os.close(terminal)
            shown = b"".join(iter(lambda: _read(screen), b"")).decode()  # noqa: B023
        os.close(screen)
        assert process.returncode == 0
        assert shown
        assert not set(shown) & set("\x1b\x07\x9b\u202e")


def _read(descriptor):
    try:
        return os.read(descriptor, 65536)
    except OSError:
        return b""


def test_sessions_search_preview_and_verify_answer_in_json(chat):
    [entry] = json.loads(chat.cli("sessions", "--json").stdout)["sessions"]
    assert (entry["id"], entry["kind"]) == (chat.id, "root")
    assert chat.id in chat.cli("sessions").stdout.decode()
    assert [
        hit["ref"] for hit in json.loads(chat.cli("search", chat.id, "端口", "--json").stdout)["hits"]
    ] == [chat.ref]
    assert json.loads(chat.cli("preview", chat.id, "--json").stdout)["tokensFreed"] == 0
    [verdict] = json.loads(chat.cli("verify", "--json").stdout)["sessions"]
    assert (verdict["ok"], verdict["refs"]) == (True, 1)


def test_a_torn_tail_reads_and_verifies(chat, tmp_path):
    torn = tmp_path / "torn"
    torn.write_bytes(chat.host.log_path(chat.id).read_bytes()[:-9])
    assert b"cut short" in run("verify", torn).stdout


def test_a_log_reads_while_the_host_writes_it(chat):
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(chat.say, "Work.", *(Reply(calls=[emit(100, delayMs=40)]) for _ in range(30)))
        verdicts = [chat.cli("verify", chat.id).stdout for _ in range(3)]
        turn.result()
    assert all(b": ok" in verdict for verdict in verdicts)


@pytest.mark.parametrize(
    "command", [["map"], ["verify"], ["audit"], ["preview"], ["search", "x"], ["read", "x"]]
)
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"# Notes\n", b"not a session log"),
        (b'{"type":"session","version":-1,"id":"odd"}\n', b"header is invalid"),
    ],
)
def test_a_bad_file_gets_one_line_with_the_cause(tmp_path, command, content, cause):
    path = tmp_path / "session.v4.jsonl"
    path.write_bytes(content)
    [line] = run(command[0], path, *command[1:], code=1).stderr.splitlines()
    assert cause in line
    assert str(path).encode() in line


def test_refusals_exit_1_and_bad_usage_exits_2(tmp_path):
    assert b"dsh-ebb sessions" in run("map", "missing", "--home", tmp_path, code=1).stderr
    assert b"No sessions" in run("sessions", "--home", tmp_path).stdout
    assert b"no folder" in run("verify", "--home", tmp_path / "typo", code=1).stderr
    run("map", code=2)


def test_the_demo_tells_the_whole_story():
    story = run("demo").stdout.decode()
    beats = [
        "in the place of DSH's lossy compaction",
        "port 54329",
        "identical to the original",
        "kill -9",
        "Outputs in full: T13, T16.",
        "T12, T13, T14, T15, T16.",
        "the Lisbon team",
        "compress   by model",
    ]
    places = [story.index(beat) for beat in beats]
    assert places == sorted(places)
    assert "by host" not in story
