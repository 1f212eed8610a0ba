"""dsh-shake and dsh-ebbing-context in a profile: finding them, disabling them, keeping their settings."""

from copy import deepcopy
from functools import reduce
from operator import getitem
from pathlib import Path

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.settings.config import Config, Finding, Note
from dsh_ebb.domain.settings.keys import entries_of
from dsh_ebb.infra.dsh.profile import Profile, Row
from dsh_ebb.infra.dsh.profile.editing import editable_config, put
from dsh_ebb.infra.dsh.profile.yaml import plain

ORIGINALS = ("dsh-shake", "dsh-ebbing-context")


def original_name(row: Row) -> str | None:
    """Which original a row loads. A fork may have put the package in a scope."""
    names = (row.package.rpartition("/")[2], row.id)
    return next((name for name in names if name in ORIGINALS), None)


def original_names(rows: list[Row]) -> list[str]:
    return sorted({str(original_name(row)) for row in rows})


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


def carry_over_settings(profile: Profile, originals: list[Row]) -> tuple[list[str], list[Finding]]:
    """Give dsh-ebb the originals' settings, below any of its own. Return the names taken and the rest.

    One bad setting would stop every shake, so none is taken along.
    """
    offered: Json = {}
    left_out: list[Finding] = []
    for row in originals:
        config = Config.parse(plain(row.config))
        offered |= config.values
        left_out += config.faults
        for note in config.notes:
            if note.kind is Note.UNEVALUATED and note.entry.path:
                offered[note.entry.name] = deepcopy(reduce(getitem, note.entry.path, row.config))
            elif note.kind is Note.UNEVALUATED:
                left_out.append(note)
    own = {entry.name for entry in entries_of(plain(profile.own_config()))}
    carried = {name: value for name, value in offered.items() if name not in own}
    for name, value in carried.items():
        put(editable_config(profile), name, value)
    return list(carried), left_out
