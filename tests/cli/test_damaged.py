"""A damaged log gives what it can, says what is missing, and still fails `verify`."""

import json
from pathlib import Path
from random import Random

import pytest
import zstandard

from dsh_ebb import EbbWarning, audit_sessions, open_session, search_sessions
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.dsh.recording import with_usage
from dsh_ebb.infra.read_ahead import ReadAhead
from tests.cli.test_reading import run
from tests.support.script import Script, Use
from tests.testbed.logs import write_log

ROWS = Script().turn("One.", Use("First.")).turn("Two.", Use("Second.")).turn("Three.", Use("Third.")).rows
SHAKES = Path(__file__).parents[1] / "stored" / "v2" / "shakes.jsonl.zstd"


def seq_of(words, rows=ROWS):
    return next(row["seq"] for row in rows if words in json.dumps(row))


def said(session):
    return {m.seq: (m.turn, m.content) for m in session.transcript().messages}


def store(home, rows):
    """A row that is bytes goes in as it is."""
    path = write_log(home, "s", [], cwd="/work")
    with path.open("ab") as file:
        file.writelines((row if isinstance(row, bytes) else json.dumps(row).encode()) + b"\n" for row in rows)
    return path


def opened(path, missing):
    with pytest.warns(EbbWarning, match=missing) as warned:
        session = open_session(path)
    assert len(warned) == 1
    assert not session.verify().ok
    return session


AT = seq_of("Two.")
ROW = ROWS[AT]
IN_PLACE_OF_A_ROW = {
    "not JSON": [b'{"type":"user/mess\0\0\xff'],
    "missing": [],
    "no seq": [{"type": ROW["type"]}],
    "seq too high": [ROW | {"seq": AT + 9}],
    "seq far too high": [ROW | {"seq": 10**15}],
    "seq too low": [ROW | {"seq": 1}],
    "wrong shape": [ROW | {"data": {"content": 7}}],
}


@pytest.mark.parametrize("rows", IN_PLACE_OF_A_ROW.values(), ids=IN_PLACE_OF_A_ROW)
def test_one_bad_row_costs_only_itself(tmp_path, rows):
    expected = said(open_session(store(tmp_path, ROWS)))
    del expected[AT]
    path = store(tmp_path, [*ROWS[:AT], *rows, *ROWS[AT + 1 :]])
    assert said(opened(path, rf"Missing: 1 event \(seq {AT}\)\.")) == expected
    whole = list(LogFile(path).rows())
    assert all(list(LogFile(path).rows(since)) == whole[since:] for since in range(len(ROWS) + 1))


@pytest.mark.parametrize("extra", [ROWS[3:AT], [b"noise"]], ids=["repeated", "noise"])
def test_extra_lines_cost_nothing(tmp_path, extra):
    expected = said(open_session(store(tmp_path, ROWS)))
    assert said(opened(store(tmp_path, [*ROWS[:AT], *extra, *ROWS[AT:]]), "No event is missing")) == expected


def test_damage_at_the_end_says_that_more_may_be_missing(tmp_path):
    path = write_log(tmp_path, "s", ROWS, cwd="/work", compressed=True)
    path.write_bytes(path.read_bytes()[:-4] + bytes(4))
    assert opened(path, "whatever its damaged end held").transcript().has_lost_end


def test_a_result_without_its_call_and_a_turn_without_its_start_keep_their_turn(tmp_path):
    result = seq_of("Second.")
    session = opened(store(tmp_path, [*ROWS[: AT - 2], *ROWS[result:]]), f"seq {AT - 2}-{result - 1}")
    assert said(session)[result][0] == 2
    assert session.preview(deep=True).tokens_freed >= 0


@pytest.mark.parametrize("lost", [slice(0, 1), slice(-1, None), slice(None)], ids=["first", "last", "all"])
def test_a_summary_replaces_what_is_left_of_its_range(tmp_path, lost):
    script = Script(ROWS)
    covered = [row["seq"] for row in ROWS if "surfaceOp" in row][1:5]
    summary = script.checkpoint(covered, ["A summary."])
    rows = script.turn("Four.").rows
    surface = open_session(store(tmp_path, rows)).surface
    session = opened(store(tmp_path, [row for row in rows if row["seq"] not in covered[lost]]), "Missing")
    assert session.surface == [seq for seq in surface if seq != summary or covered[lost] != covered]
    assert {item.seq for item in session.removed().items} == set(covered) - set(covered[lost])


@pytest.mark.parametrize(
    "size", [10, 300_000, 9_000_000], ids=["one block", "many blocks", "too big to hold"]
)
@pytest.mark.parametrize("fault", ["content", "length"])
def test_no_text_of_a_corrupt_frame_is_served_and_later_frames_are(tmp_path, size, fault):
    rows = [*ROWS[:AT], ROW | {"padding": Random(0).randbytes(size).hex()}, *ROWS[AT + 1 :]]
    first, *lines = store(tmp_path, rows).read_bytes().splitlines(keepends=True)
    pack = zstandard.ZstdCompressor(write_checksum=True).compress
    head, middle, tail = (
        pack(b"".join(part)) for part in (lines[: AT - 1], lines[AT - 1 : AT + 1], lines[AT + 1 :])
    )
    path = tmp_path / "log"
    path.write_bytes(pack(first) + head + middle + tail)
    assert list(LogFile(path).rows()) == rows

    block = zstandard.frame_header_size(middle)
    at, value = (-6, middle[-6] ^ 1) if fault == "content" else (block + 2, 0x0F)
    path.write_bytes(pack(first) + head + middle[:at] + bytes([value]) + middle[at + 1 :] + tail)
    session = opened(path, f"frame at byte {len(pack(first) + head)} is corrupt")
    assert (session.lost_events, session.events) == ([(AT - 1, AT)], len(ROWS))


def test_each_command_says_so_in_one_line_and_writes_nothing(tmp_path):
    rows = list(LogFile(SHAKES).rows())
    item = open_session(SHAKES).removed().items[-1]
    path = store(tmp_path, [rows[0] | {"type": "compaction/start"}, *rows[1:]])
    before = path.read_bytes()
    commands = [[name] for name in ("map", "show", "removed", "preview", "audit", "cost", "export")]
    for name, *rest in [
        *commands,
        ["search", "a"],
        ["read", item.ref],
        ["report", "-o", tmp_path / "r.html"],
    ]:
        done = run(name, path, *rest, "--json")
        [line] = done.stderr.decode().splitlines()
        assert f"{path} is damaged: event 0 ('compaction/start') is malformed" in line
        assert json.loads(done.stdout)
    assert b"event 0: the check ends here" in run("verify", path, code=1).stdout
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


def test_every_audit_of_a_home_says_so(tmp_path):
    rows = list(LogFile(SHAKES).rows())
    store(tmp_path, rows)
    operations = audit_sessions(home=tmp_path).operations
    store(tmp_path, [b"noise", *rows[1:]])
    for _ in range(2):
        with pytest.warns(EbbWarning, match=r"seq 0\)"):
            assert audit_sessions(home=tmp_path).operations == operations != []


def test_every_search_of_a_home_says_so_and_finds_what_follows(tmp_path):
    store(tmp_path, [*ROWS[:AT], ROW | {"data": 7}, *ROWS[AT + 1 :]])
    for _ in range(2):
        with pytest.warns(EbbWarning, match="only what is left of it was searched"):
            assert [hit.turn for hit in search_sessions("Third.", home=tmp_path).hits] == [3]


def test_the_engine_reads_nothing_ahead_past_damage(tmp_path):
    ahead = ReadAhead(LogFile(store(tmp_path, [*ROWS[:AT], *ROWS[AT + 1 :]])))
    ahead._thread.join()
    assert ahead.take() is None


def test_a_malformed_last_event_is_damage_though_dsh_takes_it_for_a_cut_write(tmp_path):
    without_data = {"type": "session/end-seed", "seq": len(ROWS), "time": 1}
    session = opened(store(tmp_path, [*ROWS, without_data]), "Missing: 1 event")
    assert "looks like a cut write" in str(session.verify().findings)


def test_a_negative_usage_does_not_stop_the_reading(tmp_path):
    rows = [with_usage(row, -9, 0) if row["type"] == "assistant/message" else row for row in ROWS]
    assert len(open_session(store(tmp_path, rows)).surface) > 6
