"""Any bytes, as a log or a zip, give every reader a result or an `EbbError`, and never a traceback."""

import io
import json
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

import dsh_ebb
from dsh_ebb.infra.dsh.archive import is_zip
from dsh_ebb.infra.dsh.logfile import LogFile
from tests.proof.effort import examples
from tests.proof.inputs import damaged

pytestmark = pytest.mark.filterwarnings("ignore::dsh_ebb.EbbWarning")
fuzz = examples(30, 1500)
TESTS = Path(__file__).parents[1]
LOGS = sorted([*TESTS.glob("stored/v[23]/*.zstd"), *TESTS.glob("older/logs/**/*.jsonl*")])
logs = st.sampled_from(LOGS)


@cache
def lines_of(log):
    data = log.read_bytes()
    if log.suffix == ".zstd":
        data = zstandard.ZstdDecompressor().decompressobj(read_across_frames=True).decompress(data)
    return data.splitlines(keepends=True)


@st.composite
def spoilt(draw, data):
    """With a few stretches overwritten, dropped or added. A zip's directory is at the end."""
    for _ in range(draw(st.integers(1, 3))):
        random = draw(st.randoms(use_true_random=True))
        start = random.randint(draw(st.sampled_from([0, max(0, len(data) - 200)])), len(data))
        inserted = draw(st.binary(max_size=4))
        data = data[:start] + inserted + data[start + draw(st.sampled_from([len(inserted), 0, 900])) :]
    return data


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("damaged") / "log"


def read_in_every_way(path):
    session = dsh_ebb.open_session(path)
    assert [row["seq"] for row in LogFile(path).rows()] == list(range(session.events))
    assert not (session.verify().ok and session.lost_events)
    session.show()
    for item in session.removed().items[:20]:
        assert not item.length or len(session.read(item.ref)) == item.length
    for use in (
        session.map,
        session.preview,
        lambda: session.preview(deep=True),
        lambda: session.search("the"),
    ):
        with suppress(dsh_ebb.RefusedError):
            use()
    dsh_ebb.audit_sessions(path)
    dsh_ebb.estimate_cost(path)
    dsh_ebb.write_report(path, path.with_name("report.html"), with_text=True)
    dsh_ebb.export_session(path).encode()
    search_through_the_index(path)


def search_through_the_index(path):
    """In a home whose one log it replaces each time."""
    home = path if is_zip(path) else path.with_name("home")
    if home != path:
        (folder := home / "sessions" / "project" / "session").mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder / "session.v4.jsonl")
    dsh_ebb.search_sessions("the tide", home=home)


@fuzz
@given(logs, st.data())
def test_a_log_with_rows_lost_repeated_or_misshapen_always_opens(path, log, data):
    first, *lines = lines_of(log)
    random = data.draw(st.randoms(use_true_random=True))
    for _ in range(random.randint(1, 6)):
        at, other = random.randrange(len(lines)), random.choice(lines)
        misshapen = json.dumps(data.draw(damaged(json.loads(other)))).encode() + b"\n"
        if random.random() < 0.4 and other.startswith(b"{"):
            lines[lines.index(other)] = misshapen if misshapen.startswith(b"{") else b"{}\n"
        else:
            lines[at : at + random.choice([0, 1, 1, 9])] = random.choice([[], [other]])
        lines = lines or [other]
    path.write_bytes(b"".join([first, *lines]))
    read_in_every_way(path)


@fuzz
@given(logs.filter(lambda log: "stored" in log.parts), st.data())
def test_a_spoilt_zstd_log_never_gives_a_row_that_was_not_written(path, log, data):
    lines, pack = lines_of(log), zstandard.ZstdCompressor(write_checksum=True).compress
    batches = [lines[:1], *(lines[start : start + 8] for start in range(1, len(lines), 8))]
    path.write_bytes(data.draw(spoilt(b"".join(pack(b"".join(batch)) for batch in batches))))
    with suppress(dsh_ebb.UnreadableLogError):
        file, written = LogFile(path), list(LogFile(log).rows())
        rows = list(file.rows())
        # A frame that the file ends in has no checksum to go by, for DSH as for us.
        assert file.torn or all(
            row == written[row["seq"]] for row in rows if row["seq"] not in file.damage.lost
        )
        read_in_every_way(path)


@examples(150, 10_000)
@given(st.sampled_from([ZIP_STORED, ZIP_DEFLATED]), st.sampled_from([bytes, zstandard.compress]), st.data())
def test_a_spoilt_zip_gives_a_result_or_a_refusal(path, method, pack, data):
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", method) as archive:
        for name in ("session.v4.jsonl", "subagents/子/session.v4.jsonl"):
            archive.writestr(name, pack(b"".join(lines_of(LOGS[-1])[:4])))
    path.write_bytes(data.draw(spoilt(buffer.getvalue()) | st.binary().map(b"PK\3\4".__add__)))
    for use, target in [
        (read_in_every_way, path),
        (dsh_ebb.open_session, path / "子"),
        (dsh_ebb.list_sessions, path),
    ]:
        with suppress(dsh_ebb.EbbError):
            use(target)
