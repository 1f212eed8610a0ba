"""Do the tests notice a bug? Each fault is planted in a copy of the package, and they run against that.

The quick mode tries the unit tests, and the long mode the proofs as well.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import dsh_ebb
from tests.proof.effort import LONG

PACKAGE, TESTS = Path(dsh_ebb.__file__).parent, Path(__file__).parents[1]
GUARD, RULES, AGGREGATE = "infra/dsh/guard.py", "infra/dsh/rules.py", "domain/shake/lifecycle.py"
FAULTS = {
    "a call may be parted from its result": (RULES, "if keeps_calls_paired(span) else", "if True else"),
    "a result may be replaced outside a turn": (RULES, "if not at.in_turn:", "if False:"),
    "a checkpoint needs no transaction": (
        RULES,
        "node.origin is Origin.SUMMARY and",
        "False and",
    ),
    "a prompt may leave without a summary": (GUARD, "if not event.is_summary and any(", "if False and any("),
    "a batch may replace a range twice": (GUARD, "if not covered.isdisjoint(event.seqs):", "if False:"),
    "a fork runs its parent's shake": (
        AGGREGATE,
        "Status.CANCELLED, Forked: Status.INHERITED",
        "Status.CANCELLED",
    ),
    "a started shake may be cancelled": (
        AGGREGATE,
        "{Completed: Status.COMPLETED,",
        "{Cancelled: Status.CANCELLED, Completed: Status.COMPLETED,",
    ),
    "a failed shake stays open": (AGGREGATE, "Failed: Status.FAILED,", "Failed: Status.EXECUTING,"),
}
SUITES = [
    pytest.param(("unit/test_guard.py", "unit/test_aggregate.py"), id="unit"),
    pytest.param(
        ("proof/test_guard.py", "proof/test_histories.py"),
        id="proof",
        marks=pytest.mark.skipif(not LONG, reason="runs in the long mode"),
    ),
]


@pytest.fixture
def package(tmp_path):
    return shutil.copytree(PACKAGE, tmp_path / "dsh_ebb")


def run_against(package, *tests):
    options = ["-x", "-q", "-n0", "--tb=line", f"--basetemp={package.with_name('run')}"]
    run = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "-p",
            "no:cacheprovider",
            *options,
            *(TESTS / test for test in tests),
        ],
        env=os.environ | {"PYTHONPATH": str(package.parent), "DSH_EBB_LONG": ""},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    print(run.stdout[-1000:])
    return run.returncode


@pytest.mark.parametrize("suite", SUITES)
def test_the_copy_passes_without_a_fault(package, suite):
    assert run_against(package, *suite) == pytest.ExitCode.OK


@pytest.mark.parametrize("suite", SUITES)
@pytest.mark.parametrize(("file", "right", "wrong"), FAULTS.values(), ids=FAULTS)
def test_a_test_fails_once_the_fault_is_planted(package, suite, file, right, wrong):
    source = (package / file).read_text("utf-8")
    assert source.count(right) == 1, "the fault no longer fits the source"
    (package / file).write_text(source.replace(right, wrong), "utf-8")
    of_the_guard, of_the_aggregate = suite
    verdict = run_against(package, of_the_aggregate if file == AGGREGATE else of_the_guard)
    assert verdict == pytest.ExitCode.TESTS_FAILED
