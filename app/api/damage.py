"""A result from a damaged log comes with a warning that says what is missing."""

from pathlib import Path
from warnings import warn

from dsh_ebb.api.failures import explain
from dsh_ebb.domain.base.errors import EbbWarning
from dsh_ebb.infra.dsh.damage import Damage, PartlyReadError


def warn_of_damage(log: Path, damage: Damage) -> None:
    if damage:
        warn(explain(PartlyReadError(log, damage)), EbbWarning, stacklevel=1)
