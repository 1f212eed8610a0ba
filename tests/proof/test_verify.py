"""`verify` agrees with DSH's own reader: it fails what DSH refuses, and never claims a refusal falsely."""

import json
import secrets
import shutil
from collections import Counter
from random import Random

import pytest

from dsh_ebb.infra.dsh.inspection import FindingKind
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.services.verification import verify_log
from dsh_ebb.views.errors import explain
from tests.proof.effort import LONG, size
from tests.proof.mutations import MUTATIONS
from tests.proof.sound_logs import SESSION, sound_logs
from tests.support.script import Script, Use
from tests.support.stories import bulky
from tests.testbed import Host, ScriptedModel, plugin_row

OFFLOAD = plugin_row("image-offload", "@deepseek-ai/dsh-compaction-image-offload")


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with (
        ScriptedModel(keep=1) as model,
        Host(tmp_path_factory.mktemp("verify"), model, patches=[OFFLOAD], upload_log=False) as host,
    ):
        yield host


@pytest.fixture(scope="module")
def logs(host):
    return sound_logs(host)


def is_fork(rows):
    return any(row["type"] == "session/end-seed" and row["data"].get("inherited") for row in rows)


def judged(host, rows, header=None, edit=lambda text: text):
    """DSH's verdict and our findings. The rows are written exactly as given."""
    path = host.store("judged", [], header)
    lines = "".join(f"{json.dumps(row)}\n" for row in rows).replace(SESSION, "judged")
    path.write_bytes(edit(path.read_bytes() + lines.encode()))
    outcome = host.judge("judged")["judged"], verify_log(LogFile(path), explain).findings
    shutil.rmtree(path.parent)
    return outcome


def kinds(findings):
    return {finding.kind for finding in findings}


def test_the_sound_logs_pass_both(host, logs):
    for name, rows in logs.items():
        assert judged(host, rows, {"isSeeded": is_fork(rows)}) == ("ok", []), name


def test_verify_agrees_with_dsh_on_mutated_logs(host, logs):
    first = secrets.randbelow(10**9) if LONG else 0
    seeds, tally, disagreements = range(first, first + size(200, 4000)), Counter(), []
    for seed in seeds:
        random = Random(seed)
        name, mutate = random.choice(list(logs)), random.choice(MUTATIONS)
        verdict, findings = judged(host, mutate(random, logs[name]), {"isSeeded": is_fork(logs[name])})
        found = kinds(findings)
        if verdict == "ok":
            agrees = FindingKind.REFUSED not in found
        else:
            agrees = bool(found & {FindingKind.REFUSED, FindingKind.MALFORMED, FindingKind.UNREADABLE})
        if not agrees:
            disagreements.append(f"seed {seed}, {mutate.__name__} in {name}: {verdict} / {findings[:2]}")
        gravest = next((kind.value for kind in FindingKind if kind in found), "ok")
        tally["accepted" if verdict == "ok" else "refused", gravest] += 1
    print(f"\nSeeds {seeds}, by DSH's verdict and our gravest finding: {sorted(tally.items())}")
    assert not disagreements, "\n".join(disagreements)
    assert tally["refused", "refused"] > len(seeds) / 3
    assert tally["accepted", "ok"] > len(seeds) / 10


@pytest.mark.parametrize(
    ("edit", "opens"),
    [
        (lambda text: b"\xef\xbb\xbf" + text, False),
        (lambda text: text.replace(b"\n", b"\n\n", 2), False),
        (lambda text: text.replace(b"\n", b"\r\n"), True),
        (lambda text: text + b"\n", True),
        (lambda text: text.rstrip(), True),
        (lambda text: text.replace(b'"isSeeded":false', b'"isSeeded":true'), False),
        (lambda text: text.replace(b'"isSeeded":false', b'"isSeeded":false,"note":1'), False),
    ],
    ids=["mark", "blank line", "CRLF", "blank last line", "no last line end", "false fork", "header field"],
)
def test_verify_agrees_with_dsh_on_edited_files(host, edit, opens):
    verdict, findings = judged(host, Script().turn("Go.").rows, edit=edit)
    assert (verdict == "ok", kinds(findings)) == (opens, set() if opens else {FindingKind.REFUSED})


def test_a_call_parted_from_its_result_is_not_called_a_refusal(host):
    script = Script().turn("Go.", Use("output"))
    script.checkpoint([row["seq"] for row in script.rows if row["type"] == "tool/result"], ["A summary."])
    verdict, findings = judged(host, script.rows)
    assert (verdict, kinds(findings)) == ("ok", {FindingKind.UNPAIRED})


@pytest.mark.parametrize(
    ("damage", "kind"),
    [({"seq": 0}, FindingKind.REFUSED), ({"type": "compaction/start"}, FindingKind.UNREADABLE)],
)
def test_an_unreadable_event_is_a_finding_beside_the_earlier_ones(host, damage, kind):
    script = bulky()
    early = script.add("plugin:dsh-ebb/shake-started", {"v": 99}, ignorable=True)
    rows = script.turn("More.").rows
    rows[-2] |= damage
    _, findings = judged(host, rows)
    assert (findings[0].seq, findings[0].kind) == (early, FindingKind.INTEGRITY)
    assert (findings[-1].seq, findings[-1].kind) == (len(rows) - 2, kind)
    assert "the check ends here" in findings[-1].problem


@pytest.mark.parametrize("kind", ["agent/retry", "team/mode", "subagent-name/bound"])
def test_the_event_types_of_later_builds_are_known(host, kind):
    script = Script().turn("Go.")
    script.add(kind, {})
    assert judged(host, script.rows)[1] == []


def test_any_other_type_is_a_fault_unless_a_newer_dsh_wrote_it(host):
    script = Script().turn("Go.")
    script.add("made/up", {}, ignorable=True)
    seq = script.add("made/up", {})
    verdict, [finding] = judged(host, script.rows)
    assert verdict != "ok"
    assert (finding.seq, finding.kind) == (seq, FindingKind.REFUSED)
    assert finding.problem.endswith("a fault unless a newer DSH wrote it")
