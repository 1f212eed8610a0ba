"""The three kinds of error: a refused request, a log that we cannot read, and our own bug.

A subclass holds the facts of one failure. `views.errors` turns it into a sentence.
"""

from collections.abc import Callable


class EbbError(Exception):
    """An expected failure. From the Python API, its message names the cause and what to do next."""


class RefusedError(EbbError):
    """The request cannot be met. Nothing was written."""


class UnreadableLogError(EbbError):
    """The file or event is not a session log that this version can replay."""


class EbbWarning(UserWarning):
    """The result was given, but something that went into it needs the reader's attention."""


class IllegalWriteError(Exception):
    """We were about to write something that DSH, or one of our own aggregates, would refuse."""


Explain = Callable[[Exception], str]
"""Words a failure. A use case that lists failures among its results is given one."""
