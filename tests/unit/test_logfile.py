import json
import os
import subprocess
import sys
from itertools import accumulate

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_ebb.api.failures import explained
from dsh_ebb.domain.base.errors import UnreadableLogError
from dsh_ebb.infra.dsh.log_faults import MAX_LOG_BYTES, MAX_LOG_LINES
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.jsonlines import MAX_LINE_BYTES, MAX_NESTING, parse_line
from dsh_ebb.views.errors import explain

fuzz = settings(max_examples=200, derandomize=True, database=None, deadline=None)


def line(row):
    """As the host writes it: raw UTF-8, with only lone surrogates escaped."""
    return json.dumps(row, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def header(**changes):
    return line({"type": "session", "version": 4, "id": "会话", "createdAt": 1, **changes})


def frame(*blocks):
    compressor = zstandard.ZstdCompressor(write_checksum=True).compressobj()
    flushed = [compressor.compress(b) + compressor.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK) for b in blocks]
    return b"".join(flushed) + compressor.flush()


def nested(depth):
    return b'{"seq":0,"a":' + b"[" * (depth - 1) + b"1" + b"]" * (depth - 1) + b"}\n"


ROWS = [
    {"type": "turn/start", "seq": 0},
    {"type": "user/message", "seq": 1, "data": "secret 汉字 😀 \u2028 \x85 \ud83d \r\n"},
    {"type": "turn/end", "seq": 2},
    {"type": "turn/start", "seq": 3, "data": "ab" * 40},
]
LINES = [line(row) for row in ROWS]
PLAIN = header() + b"".join(LINES)
FRAMES = [frame(header()), frame(*LINES[:3]), frame(LINES[3])]
ZSTD = b"".join(FRAMES)
BAD_ROWS = [b"secret\n", b"[]\n", b'{"seq":9}\n', b'{"seq":true}\n', b'{"seq":1,"a":NaN}\n', b"\0\xff\n"]


@pytest.fixture(scope="module")
def log_of(tmp_path_factory):
    path = tmp_path_factory.mktemp("日志 folder") / "session.jsonl"

    def write(content):
        path.write_bytes(content)
        return LogFile(path)

    return write


def read(log):
    return list(log.rows()), log.torn


def read_as_host(log):
    return list(log.rows_as_host_reads(lambda _: None))


def corruption(log):
    """The host refuses the log. We read what is left of it, and note the damage."""
    read(log)
    assert log.damage
    return refusal(log, read_as_host)


def refusal(log, reading=read):
    with pytest.raises(UnreadableLogError) as error:
        reading(log)
    message = explain(error.value)
    assert str(log.path) in message
    assert "; " in message, "a remedy follows the cause"
    assert "\n" not in message
    assert "secret" not in message
    return message


WHOLE_LOGS = {
    "plain": PLAIN,
    "zstd": ZSTD,
    "zstd in one frame": zstandard.compress(PLAIN),
    "BOM": b"\xef\xbb\xbf" + PLAIN,
    "CRLF": PLAIN.replace(b"\n", b"\r\n"),
    "blank lines": b"\xef\xbb\xbf\n" + PLAIN.replace(b"\n", b"\n\n \r\n"),
    "no final newline": PLAIN[:-1],
    "newer format": header(version=5, novelty=True) + b"".join(LINES),
}


@pytest.mark.parametrize("content", WHOLE_LOGS.values(), ids=WHOLE_LOGS)
def test_a_whole_log_reads_exactly(log_of, content):
    log = log_of(content)
    assert log.header.id == "会话"
    assert read(log) == (ROWS, False)


@pytest.mark.parametrize("pack", [bytes, frame])
def test_a_row_may_span_many_chunks(log_of, pack):
    row = {"seq": 0, "data": "汉" * 200_000 + "a" * 400_000}
    assert read(log_of(pack(header()) + pack(line(row)))) == ([row], False)


def test_the_header_is_read_without_the_rest(log_of):
    assert log_of(FRAMES[0] + b"not a frame").header.version == 4


def test_every_cut_of_a_plain_log_keeps_its_whole_rows(log_of):
    header_end, *row_ends = (end - 1 for end in accumulate(map(len, [header(), *LINES])))
    for cut in range(header_end):
        refusal(log_of(PLAIN[:cut]))
    for cut in range(header_end, len(PLAIN) + 1):
        whole = sum(end <= cut for end in row_ends)
        torn = not any(cut - end in (0, 1) for end in [header_end, *row_ends])
        assert read(log_of(PLAIN[:cut])) == (ROWS[:whole], torn)


def test_every_cut_of_a_zstd_log_keeps_the_lines_that_decode(log_of):
    frame_ends = list(accumulate(map(len, FRAMES)))
    for cut in range(len(ZSTD) + 1):
        text = zstandard.ZstdDecompressor().decompressobj(read_across_frames=True).decompress(ZSTD[:cut])
        if b"\n" in text:
            assert read(log_of(ZSTD[:cut])) == (ROWS[: text.count(b"\n") - 1], cut not in frame_ends)
        else:
            refusal(log_of(ZSTD[:cut]))


@pytest.mark.parametrize("content", [PLAIN, ZSTD], ids=["plain", "zstd"])
def test_a_log_may_grow_while_it_is_read(log_of, content):
    for cut in range(len(content) - 40, len(content)):
        log = log_of(content[:cut])
        rows = log.rows()
        seen = [next(rows) for _ in range(3)]
        with log.path.open("ab") as file:
            file.write(content[cut:])
        assert ([*seen, *rows], log.torn) in [(ROWS, False), (ROWS, True), (ROWS[:3], True)]
        assert read(log) == (ROWS, False)


@pytest.mark.parametrize("bad", BAD_ROWS)
def test_a_bad_row_that_a_crash_could_leave_starts_the_torn_tail(log_of, bad):
    tail = bad + line({"seq": 1, "data": "turn/end"})
    assert read(log_of(header() + LINES[0] + tail)) == (ROWS[:1], True)
    assert read(log_of(FRAMES[0] + frame(LINES[0]) + frame(tail)[:-1])) == (ROWS[:1], True)


@pytest.mark.parametrize("bad", BAD_ROWS)
def test_a_bad_row_before_the_end_of_a_turn_is_corruption(log_of, bad):
    assert "line 3" in corruption(log_of(header() + LINES[0] + bad + bad + LINES[2]))


def test_a_missing_row_just_before_the_end_of_a_turn_is_corruption(log_of):
    assert "seq 1" in corruption(log_of(header() + LINES[0] + LINES[2]))


@pytest.mark.parametrize("bad", BAD_ROWS)
def test_a_bad_row_in_a_whole_frame_is_corruption(log_of, bad):
    assert "line 3" in corruption(log_of(FRAMES[0] + frame(LINES[0] + bad)))


def test_a_whole_frame_that_ends_inside_a_line_is_corruption(log_of):
    assert "ends inside a line" in corruption(log_of(FRAMES[0] + frame(LINES[0] + LINES[1][:20])))


def test_a_later_cut_does_not_excuse_a_bad_row_in_a_whole_frame(log_of):
    assert "line 2" in corruption(log_of(FRAMES[0] + frame(b"secret\n") + FRAMES[2][:-1]))


def test_zeros_that_a_power_cut_leaves_inside_a_frame_are_a_torn_tail(log_of):
    assert read(log_of(FRAMES[0] + FRAMES[1] + FRAMES[2][:15] + bytes(500))) == (ROWS[:3], True)


CORRUPT_FRAMES = {
    "bad checksum": (ZSTD[:-4] + bytes(4), len(ZSTD) - len(FRAMES[2]), ROWS[:3]),
    "bytes between frames": (FRAMES[0] + b"secret" + FRAMES[1], len(FRAMES[0]), ROWS[:3]),
    "reserved block type": (FRAMES[0] + FRAMES[1][:6] + b"\xff" * 9, len(FRAMES[0]), []),
}


@pytest.mark.parametrize(("content", "start", "left"), CORRUPT_FRAMES.values(), ids=CORRUPT_FRAMES)
def test_a_corrupt_frame_costs_only_its_own_rows(log_of, content, start, left):
    assert f"frame at byte {start} is corrupt" in corruption(log_of(content))
    assert read(log_of(content)) == (left, False)


@pytest.mark.parametrize("content", [PLAIN, ZSTD], ids=["plain", "zstd"])
def test_reading_resumes_at_a_seq(log_of, content):
    for since in range(len(ROWS) + 2):
        assert list(log_of(content).rows(since)) == ROWS[since:]


def test_resuming_does_not_parse_the_earlier_lines(log_of):
    log = log_of(header() + b"not JSON\n" + b"".join(LINES[1:]))
    assert list(log.rows(2)) == ROWS[2:]
    assert not log.damage


NOT_LOGS = {
    "empty": (b"", "empty"),
    "blank": (b"\n \n", "empty"),
    "prose": (b"secret notes\n", "not a session log"),
    "no header": (b"".join(LINES), "no header"),
    "UTF-16": (PLAIN.decode().encode("utf-16"), "UTF-16"),
    "bad header": (header(version="secret"), "header is invalid (version"),
    "no such format": (header(version=-1), "header is invalid (version"),
    "bad seed": (frame(header(version=0, seedLength="secret")), "header is invalid (seedLength"),
    "huge integer": (header() + b'{"seq":0,"a":' + b"9" * 5000 + b"}\n", "too many digits"),
    "one level too deep": (header() + nested(MAX_NESTING + 1), "nested deeper"),
    "far too deep": (header() + nested(100_000), "nested deeper"),
}


@pytest.mark.parametrize(("content", "cause"), NOT_LOGS.values(), ids=NOT_LOGS)
def test_an_unreadable_file_gets_one_line_with_its_cause(log_of, content, cause):
    assert cause in refusal(log_of(content))


def test_a_folder_or_a_missing_file_is_refused(tmp_path):
    assert "give a log file" in refusal(LogFile(tmp_path))
    assert "No such file" in refusal(LogFile(tmp_path / "gone"))


def test_a_file_without_read_permission_is_refused(tmp_path):
    path = tmp_path / "closed"
    path.touch(mode=0)
    if os.access(path, os.R_OK):
        pytest.skip("this user can read any file")
    assert "Permission denied" in refusal(LogFile(path))


def test_nesting_up_to_the_limit_is_read():
    assert parse_line(nested(MAX_NESTING)) == json.loads(nested(MAX_NESTING))


def test_a_line_past_the_limit_is_not_parsed():
    with pytest.raises(UnreadableLogError, match="longer than the limit"), explained():
        parse_line(b"{}".ljust(MAX_LINE_BYTES + 1))


READ_UNDER_A_MEMORY_CAP = """
import resource, sys
from dsh_ebb import UnreadableLogError
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.views.errors import explain
resource.setrlimit(resource.RLIMIT_AS, (400 * 2**20,) * 2)
try:
    for row in LogFile(sys.argv[1]).rows():
        pass
except UnreadableLogError as error:
    print(explain(error))
"""
MIB = 2**20
BOMBS = {
    "one line": (lambda: frame(*[b"a" * MIB] * 512), "longer than the limit"),
    "many lines": (lambda: frame(b"\n" * MAX_LOG_LINES), "lines"),
    "much text": (lambda: frame(b"a" * MIB + b"\n") * (MAX_LOG_BYTES // MIB), "GiB"),
    "many values": (lambda: frame(b'{"a":[' + b"{}," * 10 * MIB + b"0]}\n"), "more memory"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is enforced on Linux only")
@pytest.mark.parametrize(("build", "cause"), BOMBS.values(), ids=BOMBS)
def test_a_zstd_bomb_is_refused_under_a_memory_cap(log_of, build, cause):
    log = log_of(FRAMES[0] + build())
    command = [sys.executable, "-X", "utf8", "-c", READ_UNDER_A_MEMORY_CAP, log.path]
    assert cause in subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


@fuzz
@given(st.integers(0, len(ZSTD)), st.integers(0, 8), st.binary(max_size=8))
def test_a_damaged_zstd_log_is_exact_or_torn_or_noted_or_refused(log_of, start, removed, inserted):
    log = log_of(ZSTD[:start] + inserted + ZSTD[start + removed :])
    try:
        rows, torn = read(log)
    except UnreadableLogError:
        return
    # Damage that makes a frame look cut also hides its checksum, from the host as from us.
    assert torn or all(row == ROWS[row["seq"]] for row in rows if row["seq"] not in log.damage.lost)
    assert torn or log.damage or rows == ROWS


@fuzz
@given(st.integers(0, len(PLAIN)), st.integers(0, 80), st.binary(max_size=8))
def test_a_damaged_plain_log_gives_consecutive_rows_or_a_typed_error(log_of, start, removed, inserted):
    try:
        rows, _ = read(log_of(PLAIN[:start] + inserted + PLAIN[start + removed :]))
    except UnreadableLogError:
        return
    assert [row["seq"] for row in rows] == list(range(len(rows)))


@fuzz
@given(st.lists(st.text(st.characters(), max_size=20), max_size=5), st.sampled_from([bytes, frame]))
def test_any_text_reads_back_as_the_json_library_reads_it(log_of, texts, pack):
    lines = [line({"seq": seq, "data": text}) for seq, text in enumerate(texts)]
    assert read(log_of(b"".join(map(pack, [header(), *lines])))) == (list(map(json.loads, lines)), False)
