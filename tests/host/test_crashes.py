"""Crashes, forks and refused appends, at every event of a shake."""

import pytest

from dsh_ebb.domain.conversation.refs import REF
from tests.support.lab import OUR_WRITES
from tests.support.stories import OUTPUTS, bulky

PROMPT = "The prompt that the shake ran before."
pytestmark = pytest.mark.parametrize("command", ["/shake", "/shake deep"])


@pytest.fixture
def whole(lab, command):
    chat = lab.chat(bulky())
    chat.command(command)
    chat.say(PROMPT)
    chat.scheduled, chat.started, chat.completed = (event["seq"] for event in chat.events("plugin:"))
    return chat


def test_every_cut_reopens_and_ends_in_the_same_state(lab, whole):
    rows, expected, count = whole.events(), whole.readable(), len(whole.replacements())
    prompt_saved = next(row["seq"] for row in rows if PROMPT in str(row))
    cuts = []
    for last in range(whole.scheduled, len(rows)):
        cut = lab.chat(rows[: last + 1])
        cuts.append(cut)
        request = cut.say("After the crash.")
        assert cut.readable() == expected
        assert len(cut.replacements()) == count
        assert cut.records() == ["shake-scheduled", "shake-started", "shake-completed"]
        assert request.text.count(PROMPT) == (last >= prompt_saved), rows[last]["type"]
        assert cut.stored().operations[0].tokens_freed == whole.stored().operations[0].tokens_freed

    lab.restart(plugin=False)
    for cut in cuts:
        assert "shake_read" not in cut.say().tool_names


def test_an_interrupted_shake_cannot_be_cancelled(lab, whole):
    cut = lab.chat(whole.events()[: whole.started + 3])
    assert "already started" in cut.refusal("/shake cancel")
    assert "interrupted" in cut.command("/shake status")


def test_a_fork_reads_what_it_inherited_and_never_runs_its_parents_shake(whole, command):
    refs = list(dict.fromkeys(REF.findall(whole.requests[-1].text)))
    for at in range(whole.scheduled - 1, whole.completed + 2):
        child = whole.fork(at)
        inherited = [event for event in whole.replacements() if event["seq"] <= at]
        shown = REF.findall(child.say().text)
        assert child.replacements() == inherited
        for ref in refs:
            assert child.host.tool(child.id, "shake_read", {"ref": ref}).is_error == (ref not in shown)
        expected = [] if at < whole.scheduled else ["inherited" if at < whole.completed else "completed"]
        assert [status for _, status in child.statuses()] == expected

        assert OUTPUTS[0] not in child.shake(command).text
        assert [child.read(ref) for ref in refs] == [whole.read(ref) for ref in refs]


def test_an_append_that_throws_fails_the_shake_and_blocks_nothing(lab, whole, command):
    for position in range(1, whole.completed - whole.started + 2):
        chat = lab.chat(bulky())
        chat.command(command)
        chat.fault("failAppend", nth=position, types=OUR_WRITES)

        assert PROMPT in chat.say(PROMPT).text

        assert chat.records() == ["shake-scheduled", "shake-started", "shake-failed"]
        assert len(chat.readable()) >= len(chat.replacements())
        landed = chat.replacements()
        chat.say()
        assert chat.replacements() == landed
        assert OUTPUTS[0] not in chat.shake(command).text


def test_a_refused_scheduling_record_changes_nothing(lab, command):
    chat = lab.chat(bulky())
    chat.fault("failAppend", types=["plugin:"])
    assert "nothing changed" in chat.refusal(command)
    assert OUTPUTS[0] in chat.say().text
