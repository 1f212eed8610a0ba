import pytest

from dsh_ebb.api.failures import explained
from dsh_ebb.api.profile_settings import profile_settings
from dsh_ebb.domain.base.errors import EbbWarning, RefusedError
from dsh_ebb.domain.settings import Settings
from tests.setup.profiles import make_profile, write


def test_a_profile_that_is_not_there_yet_has_the_defaults(home):
    assert profile_settings(home, "web") == Settings()
    assert not home.path.exists()


def test_the_last_patch_replaces_the_whole_config(home):
    make_profile(home, "- {id: dsh-ebb, config: {auto: true}}\n- {id: dsh-ebb, config: {triggerPct: 0.5}}\n")
    settings = profile_settings(home, "web")
    assert (settings.auto, settings.trigger_pct) == ("rescue", 0.5)


def test_the_home_patch_overrides_the_profile(home):
    make_profile(home, "- {id: dsh-ebb, config: {protectedTokens: 1000}}\n")
    write(home.path / "cordis.patch.yml", "- {id: dsh-ebb, config: {protectedTokens: 2000}}\n")
    assert profile_settings(home, "web").protected_tokens == 2000


def test_a_setting_that_cannot_be_used_takes_its_default_with_a_warning(home):
    make_profile(home, "- id: dsh-ebb\n  config: {auto: on, budget: {l1: 2}, keepTurns: !!js 1+2}\n")
    with pytest.warns(EbbWarning) as warnings:
        assert profile_settings(home, "web") == Settings(auto=True)
    assert [str(warning.message) for warning in warnings] == [
        "Ignored in profile 'web': budget.l1: must be a number from 0 to 1 (0.1 means 10%)",
        "Ignored in profile 'web': keepTurns: only DSH can evaluate !!js",
    ]


def test_an_unknown_profile_is_refused(home):
    with pytest.raises(RefusedError, match="no profile 'wbe'"), explained():
        profile_settings(home, "wbe")
