"""How hard the proofs try. The quick mode is seeded; `DSH_EBB_LONG=1` selects the long one."""

import os
from random import Random
from unittest.mock import patch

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


def seeded_ids(seed):
    """Makes `uuid4` repeatable. Ids go into refs, whose digits sway sizes and thus decisions."""
    return patch("uuid.os", wraps=os, urandom=Random(seed).randbytes)
