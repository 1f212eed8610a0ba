"""Our reading of each older format, held against DSH's own migration on the real host."""

from itertools import count
from pathlib import Path

import pytest

from dsh_ebb import open_session
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.dsh.rows import MESSAGE_TYPES
from tests.older import recorded as logs
from tests.older.recorded import NAMES, recorded, store
from tests.testbed import Host, ScriptedModel, plugin_row

MIGRATION = plugin_row("migration", Path(__file__).with_name("migration.mjs"))
_ids = (f"old-{number}" for number in count())


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with ScriptedModel() as model, Host(tmp_path_factory.mktemp("home"), model, patches=[MIGRATION]) as host:
        yield host


def in_format(host, version, lines):
    """Formats 1 and 2 are made from format 0. Format 1 has its layout, under another number."""
    if version == 1:
        return [lines[0] | {"version": 1}, *lines[1:]]
    return host.verb("toFormat2", lines=lines) if version == 2 else lines


def assert_reads_as_migrated(host, lines, ours=None):
    """`ours` is what we read instead, when DSH can migrate only a mended copy."""
    name = next(_ids)
    store(host.home, lines, id=name)
    theirs = host.verb("migrated", session=name)
    path = store(host.home / "ours", ours or lines, id=name)
    session, rows = open_session(path), list(LogFile(path).rows())

    assert session.surface == [node["seq"] for node in theirs["nodes"]]
    tokens = [node["heuristicTokens"] for node in theirs["nodes"]]
    assert session.host_tokens == sum(tokens) > 0
    assert [message.tokens for message in session.show().messages] == [*filter(None, tokens)]
    assert session.header.is_seeded == theirs["header"]["isSeeded"]
    assert session.header.version == lines[0]["version"]
    if ours is None:
        assert list(map(essence, rows)) == list(map(essence, theirs["events"]))

    # Refs and operations too are those of the log that DSH would write.
    header = theirs["header"] | {"type": "session", "cwd": session.header.cwd}
    migrated = open_session(store(host.home / "theirs", [header, *theirs["events"]]))
    assert (session.show(), session.removed()) == (migrated.show(), migrated.removed())
    assert session.operations == migrated.operations
    return session


def essence(row):
    """All of a row but its stream, which we drop. Of an attempt, which is only a stream, the place."""
    if row["type"] == "assistant/attempt":
        return row["type"], row["seq"]
    data = {key: value for key, value in row["data"].items() if key != "stream"}
    return row | {"data": data, "sourceEventSeqs": sorted(row.get("sourceEventSeqs", ()))}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("version", [0, 1, 2, 3])
def test_the_context_and_its_tokens_are_those_of_the_migration(host, version, name):
    lines = logs.with_current_descriptor(recorded(3 if version == 3 else 0, name))
    session = assert_reads_as_migrated(host, in_format(host, version, lines))
    assert {row["type"] for row in LogFile(session.path).rows()} >= {*MESSAGE_TYPES[2:4], "system/message"}
    if name == "long":
        assert {"prune", "compact"} <= {operation.kind for operation in session.operations}


@pytest.mark.parametrize(
    ("version", "name", "change"),
    [
        (0, "long", logs.as_earliest_builds_wrote),
        (0, "long", logs.with_a_turn_left_open),
        (3, "long", logs.with_a_turn_left_open),
        (0, "fork", logs.with_a_new_prompt),
        (0, "talk", logs.with_a_plugins_message),
        (3, "talk", logs.with_a_plugins_message),
        (0, "talk", logs.cut_in_a_reply),
        (0, "long", logs.forked_without_a_marker),
        (0, "talk", logs.forked_and_never_used),
    ],
)
def test_so_they_are_for_what_the_sdks_did_not_write(host, version, name, change):
    assert_reads_as_migrated(host, change(logs.with_current_descriptor(recorded(version, name))))


def assert_refused(host, lines, cause):
    name = next(_ids)
    store(host.home, lines, id=name)
    assert cause in host.judge(name)[name]


@pytest.mark.parametrize("name", ["subagent", "fork"])
def test_a_subagent_opens_though_dsh_refuses_its_descriptor(host, name):
    assert_refused(host, recorded(0, name), "descriptor")
    mended = logs.with_current_descriptor(recorded(0, name))
    assert assert_reads_as_migrated(host, mended, ours=recorded(0, name)).header.is_subagent


@pytest.mark.parametrize("version", [0, 3])
def test_another_plugins_event_is_passed_over_though_dsh_refuses_it(host, version):
    foreign, mended = recorded(version, "long"), recorded(version, "long")
    logs.of_type(foreign, "session/title")[0].update(type="tide-tables/saved", data=["any", "shape"])
    logs.of_type(mended, "session/title")[0].update(logs.FILLER)
    assert_refused(host, foreign, "tide-tables/saved")
    assert_reads_as_migrated(host, mended, ours=foreign)
