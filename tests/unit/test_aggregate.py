"""The shake lifecycle, replayed through the event store."""

from dataclasses import dataclass, replace

import pytest

from dsh_ebb.domain.audit import Status
from dsh_ebb.domain.base.errors import IllegalWriteError
from dsh_ebb.domain.base.records import Aggregate, Record
from dsh_ebb.domain.shake.lifecycle import TRANSITIONS, Completed, Shakes, Started
from dsh_ebb.domain.state import AGGREGATES, RECORDS
from dsh_ebb.infra.replay import Replay
from dsh_ebb.infra.store import RecordStore
from tests.support.script import Script, shake_record

LEGAL = {
    (): Status.SCHEDULED,
    ("started",): Status.EXECUTING,
    ("cancelled",): Status.CANCELLED,
    ("started", "completed"): Status.COMPLETED,
    ("started", "failed"): Status.FAILED,
}


def replay(*names):
    script = Script()
    for name in names:
        if name == "fork":
            script.add("session/end-seed", {"inherited": True})
        else:
            shake_record(script, name)
    return Replay(script.rows)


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
        Status.INHERITED if phase in TRANSITIONS else phase,
        "scheduled",
    ]


def test_a_version_is_a_point_in_time():
    store = replay("scheduled", "started", "completed").store
    assert [store.load(Shakes, at=seq).all[0].phase for seq in range(3)] == [
        "scheduled",
        "executing",
        "completed",
    ]


def test_advancing_equals_loading():
    script, live = Script(), Replay()
    for name in ("scheduled", "cancelled", "scheduled", "started", "failed"):
        live.feed([script.rows[shake_record(script, name)]])
        assert live.shakes == Replay(script.rows).shakes


def test_writing_a_record_changes_no_state_until_the_log_holds_it():
    session = replay("scheduled")
    [write] = session.writes([Started(id="op")])
    assert write.row == {"type": "plugin:dsh-ebb/shake-started", "data": {"v": 1, "id": "op"}}
    assert session.shakes.pending.phase is Status.SCHEDULED


@pytest.mark.parametrize(
    ("logged", "records"),
    [
        ((), [Completed(id="op")]),
        (("scheduled",), [Completed(id="op")]),
        (("scheduled",), [Started(id="another")]),
        (("scheduled",), [Started(id="op"), Started(id="op")]),
        (("scheduled",), [replay("scheduled").shakes.order]),
    ],
)
def test_a_record_that_may_not_come_next_is_never_written(logged, records):
    session = replay(*logged)
    before = session.shakes
    with pytest.raises(IllegalWriteError):
        session.writes(records)
    assert session.shakes == before


def test_a_second_aggregate_needs_only_to_be_listed():
    class Counted(Record):
        name, stream = "counted", "counts"

    @dataclass(frozen=True)
    class Counter(Aggregate):
        stream = "counts"
        count: int = 0

        def after(self, record):
            if self.count == 2:
                raise IllegalWriteError("two are enough")
            return replace(self, count=self.count + 1)

    store = RecordStore([*RECORDS, Counted], [*AGGREGATES, Counter])
    assert store.save([Counted()]) == [("counted", {})]
    for seq in (3, 5, 8):
        store.observe("counted", seq, 0, {})
    assert (store.load(Counter, at=4).count, store.load(Counter).count, store.skipped) == (1, 2, [8])
    assert store.load(Shakes).all == ()
    with pytest.raises(IllegalWriteError):
        store.save([Counted()])
