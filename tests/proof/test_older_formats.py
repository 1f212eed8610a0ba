"""A malformed row of an older format is read, passed over or plainly refused. It never gives a traceback."""

from contextlib import suppress
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_ebb import EbbError, UnreadableLogError, open_session
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.replay import Replay
from tests.older.recorded import as_earliest_builds_wrote, as_text, recorded
from tests.proof.effort import examples
from tests.proof.inputs import damaged

LOGS = {
    "earliest": lambda: as_earliest_builds_wrote(recorded(0, "long")),
    **{
        f"v{v} {name}": lambda v=v, name=name: recorded(v, name)
        for v in (0, 3)
        for name in ("long", "talk", "fork")
    },
}


@cache
def lines_of(name):
    return LOGS[name]()


@st.composite
def broken_logs(draw):
    """A type is drawn before a row, or the chunks would get most of the damage."""
    lines = list(lines_of(draw(st.sampled_from(list(LOGS)))))
    kinds = [line["type"] for line in lines]
    for kind in draw(st.lists(st.sampled_from(sorted(set(kinds))), min_size=1, max_size=3)):
        at = draw(st.sampled_from([at for at, other in enumerate(kinds) if other == kind]))
        lines[at] = draw(damaged(lines[at]))
    return lines


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("older") / "session.jsonl"


@pytest.mark.filterwarnings("ignore::dsh_ebb.EbbWarning")
@examples(300, 20_000)
@given(lines=broken_logs())
def test_a_broken_older_log_opens_or_is_refused(path, lines):
    path.write_bytes(as_text(lines))
    log = LogFile(path)
    with suppress(UnreadableLogError):
        Replay.skim(log.rows(), log.header)
    with suppress(EbbError):
        session = open_session(path)
        assert {message.seq for message in session.show().messages} <= set(session.surface)
        assert session.verify().events <= session.events
        session.removed()
