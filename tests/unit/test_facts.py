import pytest

from dsh_ebb.domain.pressure.host import HostCompaction, HostFacts

ROUTE = {"provider": "p", "model": "m"}


@pytest.mark.parametrize(
    ("config", "window", "threshold"),
    [
        ({}, 1_000_000, 800_000),
        ({}, 128_000, 54_464),
        ({}, 80_000, None),
        ({}, 64_000, None),
        ({"retainTokens": 1000}, 80_000, 6464),
        ({"auto": False}, 128_000, None),
        ({"modelPolicies": [ROUTE | {"headroomTokens": 0}]}, 128_000, 102_400),
        ({"modelPolicies": [ROUTE | {"model": "other", "headroomTokens": 0}]}, 128_000, 54_464),
        ({"retainTokens": 1000, "modelPolicies": [ROUTE | {"retainRatio": 0.5}]}, 128_000, None),
    ],
)
def test_the_hosts_threshold_counts_only_where_the_host_would_act(config, window, threshold):
    assert HostCompaction.model_validate(config).threshold("p", "m", window, 8000) == threshold


@pytest.mark.parametrize("value", [None, "high", [], {"a": 1}])
def test_a_fact_that_cannot_be_read_counts_as_absent(value):
    policies = [ROUTE | {"headroomTokens": value}]
    compaction = {"thresholdRatio": value, "headroomTokens": 0, "modelPolicies": policies, "novel": 1}
    facts = HostFacts.model_validate({"canRead": value, "compaction": compaction})
    assert facts.can_read
    assert facts.compaction.threshold("p", "m", 128_000, 8000) == 102_400


def test_a_side_session_is_not_woken():
    assert not HostFacts(is_side=True).may_wake
