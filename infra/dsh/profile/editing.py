"""Changing dsh-ebb's settings in a profile, and leaving the rest of the file as it was."""

from copy import deepcopy

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.settings.keys import entries_of
from dsh_ebb.infra.dsh.bundle import PACKAGE
from dsh_ebb.infra.dsh.profile import Profile
from dsh_ebb.infra.dsh.profile.errors import ConfigNotAGroupError


def set_setting(profile: Profile, name: str, value: object) -> None:
    """For a setting outside any group. It keeps the spelling that it has in the file."""
    config = editable_config(profile)
    spellings = [entry.path[0] for entry in entries_of(dict.fromkeys(config)) if entry.name == name]
    config.update(dict.fromkeys(spellings or [name], value))


def editable_config(profile: Profile) -> Json:
    """dsh-ebb's config in the profile's own patch file, where it is added if need be."""
    own = profile.own_config()
    if not isinstance(own, dict):
        raise ConfigNotAGroupError
    if not profile.patch_file.patches_of(PACKAGE):
        profile.patch_file.patches.append({"id": PACKAGE})
    patch = profile.patch_file.patches_of(PACKAGE)[-1]
    if not isinstance(patch.get("config"), dict):
        patch["config"] = deepcopy(own)
    config: Json = patch["config"]
    return config


def put(config: Json, name: str, value: object) -> None:
    group, _, key = name.rpartition(".")
    if group and isinstance(config.setdefault(group, {}), dict):
        config[group][key] = value
    else:
        config[name] = value
