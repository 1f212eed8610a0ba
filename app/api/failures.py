"""Gives failures their sentences on the way out of the Python API."""

from collections.abc import Iterator
from contextlib import contextmanager

from dsh_ebb.domain.base.errors import EbbError
lazy from dsh_ebb.views import errors


def explain(error: Exception) -> str:
    return errors.explain(error)


@contextmanager
def explained() -> Iterator[None]:
    """Make the sentence the message of any error that passes."""
    try:
        yield
    except EbbError as error:
        error.args = (explain(error),)
        raise
