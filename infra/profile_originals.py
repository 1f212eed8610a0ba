"""dsh-shake and dsh-ebbing-context in a profile: finding them, disabling them, keeping their settings."""

from copy import deepcopy
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from dsh_ebb.domain.model import Json
from dsh_ebb.domain.settings import Settings
from dsh_ebb.infra.bundle import PACKAGE
from dsh_ebb.infra.profile import Profile, Row
from dsh_ebb.infra.profile_patch import plain, without_expressions

ORIGINALS = ("dsh-shake", "dsh-ebbing-context")


def original_name(row: Row) -> str | None:
    """Which original a row loads. A fork may have put the package in a scope."""
    names = (row.package.rpartition("/")[2], row.id)
    return next((name for name in names if name in ORIGINALS), None)


def active_originals(profile: Profile) -> list[Row]:
    return [row for row in profile.rows() if row.enabled and original_name(row)]


def disable(profile: Profile, row: Row) -> Path:
    """Switch a row off where nothing overrules that, and return the file that will say so."""
    file, mention = row.last_mention
    if file in (profile.patch_file, profile.home_patch_file):
        mention["disabled"] = True
        return file.path
    if row.id:
        # Not by dropping the bundle, which the next `dsh plugin add` would list again.
        profile.patch_file.patches.append({"id": row.id, "disabled": True})
        return profile.patch_file.path
    profile.bundles[:] = [bundle for bundle in profile.bundles if bundle != row.bundle]
    return profile.manifest_path


def carry_over_settings(profile: Profile, originals: list[Row]) -> tuple[list[str], list[str]]:
    """Give dsh-ebb the originals' settings, below any of its own. Return the names taken and left out."""
    offered: Json = {}
    for row in originals:
        if isinstance(row.config, dict):
            offered |= deepcopy(row.config)
    own = profile.own_config()
    own = own if isinstance(own, dict) else {}
    offered = {key: value for key, value in offered.items() if key not in own}
    left_out = _drop_faulty(offered)
    if offered:
        patches = profile.patch_file.patches_of(PACKAGE)
        if patches:
            patches[-1].setdefault("config", deepcopy(own)).update(offered)
        else:
            profile.patch_file.patches.append({"id": PACKAGE, "config": deepcopy(own) | offered})
    return list(offered), left_out


def _drop_faulty(config: Json) -> list[str]:
    """One bad setting would stop every shake, so none is taken along."""
    try:
        Settings.model_validate(without_expressions(plain(config)))
    except ValidationError as error:
        return [name for fault in error.errors() if (name := _drop(config, fault["loc"]))]
    return []


def _drop(config: Any, location: tuple[int | str, ...]) -> str | None:
    key, *rest = location
    if rest and isinstance(config.get(key), dict):
        member = _drop(config[key], tuple(rest))
        return member and f"{key}.{member}"
    if key not in config:
        return None
    del config[key]
    return str(key)
