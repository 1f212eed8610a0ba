"""Do the proofs notice a bug? Each fault is planted in a copy of the package, and they run against that."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import dsh_ebb
from tests.proof.effort import LONG

PACKAGE, HERE = Path(dsh_ebb.__file__).parent, Path(__file__).parent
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
each_fault = pytest.mark.parametrize(("file", "right", "wrong"), FAULTS.values(), ids=FAULTS)


@each_fault
def test_the_fault_still_fits_the_source(file, right, wrong):
    assert (PACKAGE / file).read_text("utf-8").count(right) == 1


@pytest.mark.skipif(not LONG, reason="runs in the long mode")
@each_fault
def test_the_quick_proofs_catch_the_fault(tmp_path, file, right, wrong):
    planted = (
        shutil.copytree(PACKAGE, tmp_path / "dsh_ebb", ignore=shutil.ignore_patterns("__pycache__")) / file
    )
    planted.write_text(planted.read_text("utf-8").replace(right, wrong), "utf-8")
    proof = HERE / ("test_histories.py" if file == AGGREGATE else "test_guard.py")
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-x", "-q", "--tb=line", f"--basetemp={tmp_path / 'run'}", proof],
        env=os.environ | {"PYTHONPATH": str(tmp_path), "DSH_EBB_LONG": ""},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    print(run.stdout[-1000:])
    assert run.returncode == pytest.ExitCode.TESTS_FAILED
