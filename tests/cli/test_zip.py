"""DSH's exported zip, as DSH makes it and as people save it again."""

import json
import shutil
import struct
from http.cookiejar import CookieJar
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pytest

from dsh_ebb import (
    EbbError,
    audit_sessions,
    estimate_cost,
    export_session,
    list_sessions,
    open_session,
    search_sessions,
)
from dsh_ebb.infra.dsh.log_faults import MAX_LOG_BYTES
from dsh_ebb.infra.dsh.logfile import LogFile
from tests.browser.web_app import serve
from tests.cli.test_damaged import ROWS, SHAKES
from tests.cli.test_reading import run
from tests.testbed import ScriptedModel
from tests.testbed.logs import write_log

NAME = "session.v4.jsonl"


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """What the real web app hands out for a shaken session with two subagents, and that session's log."""
    home = tmp_path_factory.mktemp("home")
    place = {"cwd": home / "workspace", "compressed": True}
    log = write_log(home, "parent", LogFile(SHAKES).rows(), **place)
    for child in ("child-a", "child-b"):
        lineage = {"parentSession": "parent", "origin": "subagent", "delegationDepth": 1}
        write_log(home, child, ROWS, header=lineage, **place)
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
    archive = tmp_path_factory.mktemp("下载") / "dsh-session-parent.zip"
    with ScriptedModel() as model, serve(home, model, sessions=["parent"]) as address:
        browser.open(address).close()
        with browser.open(
            urljoin(address, "/api/session.export?sessionId=parent&includeDescendants=true")
        ) as reply:
            archive.write_bytes(reply.read())
    return archive, log


def zipped(path, members, method=ZIP_DEFLATED):
    with ZipFile(path, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def members_of(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_each_command_reads_the_zip_as_it_reads_the_log(exported, tmp_path):
    archive, log = exported
    ref = open_session(log).removed().items[0].ref
    commands = [[name] for name in ("map", "show", "removed", "preview", "audit", "cost", "export", "verify")]
    for name, *rest in [*commands, ["search", "a"], ["read", ref], ["report", "-o", tmp_path / "r.html"]]:
        of_zip, of_log = (run(name, session, *rest, "--json") for session in (archive, log))
        assert (json.loads(of_zip.stdout), of_zip.stderr) == (json.loads(of_log.stdout), b"")
    assert list(archive.parent.iterdir()) == [archive]


def test_a_session_inside_is_named_by_id_prefix_or_path(exported):
    archive, _ = exported
    names = {"par": "parent", "child-b": "child-b", "subagents/child-a": "child-a", NAME: "parent"}
    assert {name: open_session(archive / name).id for name in names} == names
    assert open_session("child-a", home=archive).verify().ok
    for name, matches in [("child", 2), ("other", 0)]:
        with pytest.raises(EbbError, match=f"matches {matches} sessions in .* name one as ZIP/ID"):
            open_session(archive / name)


def test_a_zip_serves_as_a_home_and_is_read_again_when_replaced(exported, tmp_path):
    archive = shutil.copy(exported[0], tmp_path / "copy.zip")
    kinds = {entry.id: entry.kind for entry in list_sessions(archive)}
    assert kinds == {"parent": "root", "child-a": "subagent", "child-b": "subagent"}
    assert search_sessions("Third.", home=archive).hits
    assert estimate_cost(home=archive).sessions == 3
    assert len(json.loads(run("verify", "--home", archive, "--json").stdout)["sessions"]) == 3
    assert audit_sessions(home=archive).operations
    zipped(archive, {NAME: members_of(archive)[f"subagents/child-a/{NAME}"]})
    assert not audit_sessions(home=archive).operations


@pytest.mark.parametrize("separator", ["/", "\\"])
def test_a_zip_that_was_saved_again_opens(exported, tmp_path, separator):
    members = {f"我的 export/{name}": content for name, content in members_of(exported[0]).items()}
    strays = [
        f"__MACOSX/{NAME}",
        f"__MACOSX/._{NAME}",
        f"../{NAME}",
        f"我的 export/files/ab/{'ab' * 32}/{NAME}",
    ]
    members |= dict.fromkeys([*strays, "我的 export/session.jsonl", ".DS_Store"], b"\0\5")
    archive = zipped(
        tmp_path / "again", {name.replace("/", separator): data for name, data in members.items()}
    )
    assert export_session(archive) == export_session(exported[1])
    assert (open_session(archive / "child-a").id, len(list_sessions(archive))) == ("child-a", 3)
    with pytest.raises(EbbError, match="is a log"):
        export_session(archive, archive)


def test_zipped_session_folders_open_one_at_a_time(tmp_path):
    archive = zipped(tmp_path / "two.zip", {f"{name}/{NAME}.zstd": SHAKES.read_bytes() for name in "ab"})
    assert export_session(archive / "a") == export_session(archive / "b") == export_session(SHAKES)
    with pytest.raises(EbbError, match="2 sessions share"):
        open_session(archive)


def with_directory_field(data, offset, layout, value):
    changed = bytearray(data)
    struct.pack_into(layout, changed, data.rindex(b"PK\1\2") + offset, value)
    return changed


BAD_ZIPS = {
    "cut": (lambda data: data[: len(data) // 2], "cut short or corrupt"),
    "wrong checksum": (lambda data: with_directory_field(data, 16, "<I", 1), "cut short or corrupt"),
    "encrypted": (lambda data: with_directory_field(data, 8, "<H", 1), "encrypted; unpack it"),
    "bzip2": (lambda data: with_directory_field(data, 10, "<H", ZIP_BZIP2), "other than deflate"),
    "a bomb": (lambda data: with_directory_field(data, 24, "<I", MAX_LOG_BYTES + 1), "limit of 2 GiB"),
    "larger than it says": (lambda data: with_directory_field(data, 24, "<I", 999), "cut short or corrupt"),
    "no log": (lambda data: data.replace(b"session.v4", b"another.v4"), "holds no session log"),
}


@pytest.mark.parametrize(("spoil", "cause"), BAD_ZIPS.values(), ids=BAD_ZIPS)
def test_a_bad_zip_is_refused_with_its_cause(tmp_path, spoil, cause):
    archive = zipped(tmp_path / "bad.zip", {NAME: write_log(tmp_path, "s", ROWS, cwd="/work").read_bytes()})
    archive.write_bytes(spoil(archive.read_bytes()))
    with pytest.raises(EbbError, match=f"bad.zip.*{cause}"):
        open_session(archive)


@pytest.mark.parametrize(
    ("unit", "cause"), [(b"a", "longer than the limit"), (b"\n", "limit of 5,000,000 lines")]
)
def test_the_limits_of_a_log_hold_inside_a_zip(tmp_path, unit, cause):
    first_line = write_log(tmp_path, "s", [], cwd="/work").read_bytes()
    with pytest.raises(EbbError, match=cause):
        open_session(zipped(tmp_path / "bomb.zip", {NAME: first_line + unit * 65 * 2**20}))


def test_a_zips_directory_is_read_once_however_many_sessions_it_holds(tmp_path, monkeypatch):
    header = '{"type":"session","version":4,"id":"s"}\n'
    with ZipFile(tmp_path / "many.zip", "w") as archive:
        for number in range(5):
            archive.writestr(f"subagents/{number}/session.v4.jsonl", header)
    readings, infolist = [], ZipFile.infolist
    monkeypatch.setattr(ZipFile, "infolist", lambda opened: (readings.append(opened), infolist(opened))[1])
    assert search_sessions("anything", home=tmp_path / "many.zip").hits == []
    assert len(readings) == 1
