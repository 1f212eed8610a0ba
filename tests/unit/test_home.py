from pathlib import Path

import pytest

from dsh_ebb.api.failures import explained
from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.infra.dsh.home import Home


@pytest.fixture
def home(tmp_path):
    return Home.locate(tmp_path / "我的 home")


def add_log(home, folder, name="session.v4.jsonl.zstd", workspace="--app--"):
    log = home.path / "sessions" / workspace / folder / name
    log.parent.mkdir(parents=True, exist_ok=True)
    log.touch()
    return log


def test_the_argument_beats_the_environment_which_beats_the_default(tmp_path, monkeypatch):
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "环境"))
    assert Home.locate(str(tmp_path)).path == tmp_path
    assert Home.locate(None).path == tmp_path / "环境"
    monkeypatch.setenv("DSH_HOME", "  ")
    assert Home.locate(None).path == Path.home() / ".dsh"
    monkeypatch.delenv("DSH_HOME")
    assert Home.locate(None).path == Path.home() / ".dsh"


def test_a_home_is_absolute_and_only_a_bare_tilde_expands():
    assert Home.locate("~/dsh").path == Path.home() / "dsh"
    assert Home.locate("~dsh").path == Path.cwd() / "~dsh"


def test_profiles_and_diagnostics_are_where_the_host_keeps_them(home):
    assert home.profile_folder("web") == home.path / "profiles" / "web"
    assert home.diagnostics_path == home.path / "logs" / "dsh-ebb.log"


@pytest.mark.parametrize("name", ["", ".", "..", "../web", "a\\b", "node_modules"])
def test_a_profile_name_that_the_host_refuses_is_refused(home, name):
    with pytest.raises(RefusedError, match="not a profile name"), explained():
        home.profile_folder(name)


def test_a_missing_home_has_no_logs(home):
    assert home.logs() == []


def test_each_session_lists_its_newest_log_only(home):
    for name in ["session.jsonl", "session.v4.jsonl", "session.v11.jsonl.tmp", "session.lock"]:
        add_log(home, "migrated", name)
    newest = add_log(home, "migrated", "session.v10.jsonl.zstd")
    old = add_log(home, "old", "session.jsonl", workspace="_no-cwd")
    add_log(home, "unwritten", "session.lock")
    (home.path / "sessions" / ".DS_Store").touch()
    (home.path / "sessions" / "--app--" / "notes.txt").touch()

    assert home.logs() == [newest, old]


def test_a_session_is_found_by_file_folder_id_or_prefix(home):
    older = add_log(home, "abc-123", "session.v3.jsonl")
    log = add_log(home, "abc-123")
    add_log(home, "abd-456")
    add_log(home, "abc-unwritten", "session.lock")

    assert home.find(older) == older
    for session in [log, str(log), log.parent, str(log.parent), "abc-123", "abc"]:
        assert home.find(session) == log


def test_an_exact_id_beats_a_longer_one(home):
    add_log(home, "s10")
    assert add_log(home, "s1") == home.find("s1")


def test_a_folder_without_a_log_does_not_hide_an_id(home, tmp_path, monkeypatch):
    (tmp_path / "docs").mkdir()
    monkeypatch.chdir(tmp_path)
    assert add_log(home, "docs") == home.find("docs")


@pytest.mark.parametrize(
    ("session", "folder"),
    [
        ("会话 1", "~4F1A~8BDD~00201"),
        ("会", "~4F1A~8BDD~00201"),
        ("a/b~", "a~002Fb~007E"),
        ("😀\ud83d", "~D83D~DE00~D83D"),
        ("..", "~002E~002E"),
    ],
)
def test_an_id_is_matched_in_the_hosts_folder_spelling(home, session, folder):
    assert add_log(home, folder) == home.find(session)


def test_an_ambiguous_prefix_names_a_few_candidates(home):
    for number in range(7):
        add_log(home, f"s{number}")
    with (
        pytest.raises(RefusedError, match=r"7 sessions \(s0 in --app--, s1 .* s4 in --app--, \.\.\.\)"),
        explained(),
    ):
        home.find("s")


def test_one_id_in_two_workspaces_is_ambiguous(home):
    add_log(home, "s", workspace="--a--")
    add_log(home, "s", workspace="--b--")
    with pytest.raises(RefusedError, match="s in --a--, s in --b--"), explained():
        home.find("s")


@pytest.mark.parametrize("session", ["other", "", "*", "a\nb", "a\0b", pytest.param("x" * 5000, id="long")])
def test_a_missing_session_names_the_home_in_one_line(home, session):
    add_log(home, "s1")
    with pytest.raises(RefusedError) as refusal, explained():
        home.find(session)
    assert str(home.path) in str(refusal.value)
    assert "\n" not in str(refusal.value)
