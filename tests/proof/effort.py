"""How hard the proofs try. The quick mode is seeded; `DSH_EBB_LONG=1` selects the long one."""

import os

from hypothesis import HealthCheck, Phase, settings

LONG = os.environ.get("DSH_EBB_LONG") == "1"


def size(quick, long):
    return long if LONG else quick


def examples(quick, long, **options):
    return settings(
        max_examples=size(quick, long),
        derandomize=not LONG,
        database=None,
        deadline=None,
        phases=[Phase.generate],  # The cases are short already, and shrinking one takes minutes.
        suppress_health_check=list(HealthCheck),
        **options,
    )
