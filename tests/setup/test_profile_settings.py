import pytest

from dsh_ebb.domain.errors import RefusedError
from dsh_ebb.domain.settings import Settings
from dsh_ebb.infra.profile import profile_settings
from tests.setup.profiles import make_profile, write


def test_a_profile_that_is_not_there_yet_has_the_defaults(home):
    assert profile_settings(home, "web") == Settings()
    assert not home.path.exists()


def test_the_last_patch_replaces_the_whole_config(home):
    make_profile(home, "- {id: dsh-ebb, config: {auto: true}}\n- {id: dsh-ebb, config: {triggerPct: 0.5}}\n")
    settings = profile_settings(home, "web")
    assert (settings.auto, settings.trigger_pct) == (False, 0.5)


def test_the_home_patch_overrides_the_profile(home):
    make_profile(home, "- {id: dsh-ebb, config: {protectedTokens: 1}}\n")
    write(home.path / "cordis.patch.yml", "- {id: dsh-ebb, config: {protectedTokens: 2}}\n")
    assert profile_settings(home, "web").protected_tokens == 2


def test_every_fault_is_listed_on_one_line(home):
    make_profile(home, "- id: dsh-ebb\n  config: {auto: 1, budget: {l1: 2}, keepTurns: !!js 1+1, oops: 0}\n")
    with pytest.raises(RefusedError, match=r"auto: .*keepTurns: only DSH can .*budget.l1: .*oops: "):
        profile_settings(home, "web")


def test_an_unknown_profile_is_refused(home):
    with pytest.raises(RefusedError, match="no profile 'wbe'"):
        profile_settings(home, "wbe")
