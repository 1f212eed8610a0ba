"""Each failure as a sentence that names its cause and what to do next."""

from dsh_ebb.domain.base.errors import EbbError
from dsh_ebb.views.errors import logs, sessions
from dsh_ebb.views.errors.sessions import bad_request, refused_write
from dsh_ebb.views.language import Language
lazy from dsh_ebb.views.errors import arguments, integrity, setup

__all__ = ["bad_request", "explain", "refused_write", "unreadable_request"]


def explain(error: Exception, language: Language = Language.EN) -> str:
    if not isinstance(error, EbbError):
        return sessions.bug(language)
    if sentence := sessions.sentence(error, language) or logs.sentence(error):
        return sentence
    return arguments.sentence(error) or integrity.sentence(error) or setup.sentence(error) or str(error)


def unreadable_request(error: EbbError) -> str:
    return f"Bad request: {explain(error)}."
