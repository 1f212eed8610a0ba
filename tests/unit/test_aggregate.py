"""The shake lifecycle, replayed through the event store."""

import pytest
from eventsourcing.persistence import IntegrityError

from dsh_ebb.domain.shake.aggregate import TRANSITIONS, Phase
from dsh_ebb.domain.shake.events import Started
from dsh_ebb.infra.replay import Replay
from tests.support.script import Script, shake_record

LEGAL = {
    (): Phase.SCHEDULED,
    ("started",): Phase.EXECUTING,
    ("cancelled",): Phase.CANCELLED,
    ("started", "completed"): Phase.COMPLETED,
    ("started", "failed"): Phase.FAILED,
}


def replay(*names):
    script = Script()
    for name in names:
        if name == "fork":
            script.add("session/end-seed", {"inherited": True})
        else:
            shake_record(script, name)
    return Replay("s", script.rows)


@pytest.mark.parametrize(("path", "phase"), LEGAL.items())
@pytest.mark.parametrize("then", ["started", "cancelled", "completed", "failed"])
def test_a_record_either_follows_the_table_or_is_skipped_and_changes_nothing(path, phase, then):
    shakes = replay("scheduled", *path, then).shakes
    expected = LEGAL.get((*path, then))
    assert [shake.phase for shake in shakes.all] == [expected or phase]
    assert shakes.skipped == (() if expected else (len(path) + 1,))
    assert (shakes.pending is not None) == ((expected or phase) in TRANSITIONS)


@pytest.mark.parametrize(("path", "phase"), LEGAL.items())
def test_a_fork_inherits_an_open_shake_and_can_schedule_its_own(path, phase):
    shakes = replay("scheduled", *path, "fork", "scheduled").shakes
    assert [shake.phase for shake in shakes.all] == [
        Phase.INHERITED if phase in TRANSITIONS else phase,
        "scheduled",
    ]


def test_a_version_is_a_point_in_time():
    store = replay("scheduled", "started", "completed").store
    assert [store.as_of(seq).all[0].phase for seq in range(3)] == ["scheduled", "executing", "completed"]


def test_advancing_equals_loading():
    script, live = Script(), Replay("s")
    for name in ("scheduled", "cancelled", "scheduled", "started", "failed"):
        live.feed([script.rows[shake_record(script, name)]])
        assert live.shakes == Replay("s", script.rows).shakes


def test_staging_a_record_changes_no_state_and_refuses_a_stale_seq():
    session = replay("scheduled")
    write = session.store.stage(Started(id="op"), 1)
    assert write == {"type": "plugin:dsh-ebb/shake-started", "data": {"v": 1, "id": "op"}}
    assert session.shakes.pending.phase is Phase.SCHEDULED
    with pytest.raises(IntegrityError):
        session.store.stage(Started(id="op"), 0)
