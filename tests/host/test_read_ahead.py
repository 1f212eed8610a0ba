"""The engine reads a log while DSH opens it, and keeps only what DSH read too."""

import json
import sys

import pytest

from tests.support.lab import interpreter
from tests.support.stories import OUTPUTS, bulky, turns
from tests.testbed.logs import write_log

REDIRECT = """
import json, sys
for message in map(json.loads, sys.stdin):
    print(json.dumps(message | {"path": sys.argv[1]} if "path" in message else message), flush=True)
"""

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in interpreters are shell scripts")


def test_the_shim_does_not_send_what_the_engine_has_read(start, tmp_path):
    wire = tmp_path / "wire"
    lab = start(python=interpreter(tmp_path / "python", f'tee "{wire}" | "{sys.executable}" "$@"'))
    lab.chat().command("/shake status")
    chat = lab.chat(turns(500))

    assert "scheduled" in chat.command("/shake deep")

    messages = map(json.loads, wire.read_text().splitlines())
    sent = [event["seq"] for message in messages for event in message.get("events", ())]
    assert 20 not in sent
    assert max(sent) >= len(turns(500).rows)


def test_a_log_that_differs_from_what_dsh_read_is_sent_in_full(start, tmp_path):
    decoy = write_log(tmp_path, "decoy", [row | {"time": 1} for row in turns(2).rows], cwd=tmp_path)
    relay = tmp_path / "relay.py"
    relay.write_text(REDIRECT)
    body = f'"{sys.executable}" "{relay}" "{decoy}" | "{sys.executable}" "$@"'
    lab = start(python=interpreter(tmp_path / "python", body))
    lab.chat().command("/shake status")
    chat = lab.chat(bulky())

    chat.shake()

    assert set(OUTPUTS) <= set(chat.readable())
