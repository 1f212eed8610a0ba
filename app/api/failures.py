"""Gives failures their sentences on the way out of the Python API."""

from collections.abc import Iterator
from contextlib import contextmanager

from dsh_ebb.domain.base.errors import EbbError


def explain(error: Exception) -> str:
    from dsh_ebb.views import errors  # Late: it imports pydantic, which a repeat audit does without.

    return errors.explain(error)


@contextmanager
def explained() -> Iterator[None]:
    """Make the sentence the message of any error that passes."""
    try:
        yield
    except EbbError as error:
        error.args = (explain(error),)
        raise
