"""The settings that maps, previews and reports take from a profile."""

from warnings import warn

from dsh_ebb.domain.base.errors import EbbWarning
from dsh_ebb.domain.settings import Settings
from dsh_ebb.domain.settings.config import Note
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.infra.dsh.profile import Profile
from dsh_ebb.views.config_faults import finding_line
from dsh_ebb.views.warnings import doubtful_setting


def profile_settings(home: Home, profile: str) -> Settings:
    """A setting that cannot be used takes its default, with an `EbbWarning` that says so."""
    config = Profile(home, profile).config()
    for finding in (*config.faults, *config.notes):
        is_unused = finding in config.faults or finding.kind is Note.UNEVALUATED
        warn(doubtful_setting(profile, finding_line(finding), is_unused=is_unused), EbbWarning, stacklevel=3)
    return config.settings
