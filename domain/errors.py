"""The three kinds of error: a refused request, a log we cannot read, and our own bug."""


class EbbError(Exception):
    """An expected failure. Its message is one line that names the cause and what to do next."""


class RefusedError(EbbError):
    """The request cannot be met. Nothing was written."""


class UnreadableLogError(EbbError):
    """The file or event is not a session log that this version can replay."""


class EbbWarning(UserWarning):
    """The result stands, but there is something that its reader should know."""


class IllegalWriteError(Exception):
    """The guard stopped a batch that the host would refuse on reopening."""
