import json

from dsh_ebb import open_session
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.replay import Replay


def test_the_surface_and_its_prices_are_the_hosts_on_every_log(samples):
    answers = list(samples.glob("host-logs/*/*/expected.json"))
    assert answers
    for answer in answers:
        session = open_session(answer.parent)
        surface = Replay(LogFile(session.path).rows()).state.surface
        found = {
            "events": session.events,
            "surface": session.surface,
            "tokens": [node.tokens for node in surface],
        }
        assert found == json.loads(answer.read_bytes()), answer
        assert session.host_tokens == sum(found["tokens"])


def test_verify_fails_exactly_the_logs_that_the_host_chokes_on(samples):
    folders = [answer.parent for answer in samples.glob("host-logs/*/*/expected.json")]
    failing = {folder for folder in folders if not open_session(folder).verify().ok}
    assert failing == set(samples.glob("host-logs/bad-*/*")) != set()


def test_older_formats_open(samples):
    folders = list(samples.glob("host-logs/old-*/*"))
    assert folders
    for folder in folders:
        session = open_session(folder)
        assert session.host_tokens > 0
        assert session.verify().ok
