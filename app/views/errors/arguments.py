"""What is wrong with a session, a filter or an output that a person named."""

from dsh_ebb.infra.dsh.home import AmbiguousSessionError, NoHomeError, NoSuchSessionError, NotOneInZipError
from dsh_ebb.infra.index.file import CACHE_VARIABLE, IndexUnusableError
from dsh_ebb.infra.page_file import OutputIsALogError, UnwritableFileError
from dsh_ebb.infra.terminal import OutputError
from dsh_ebb.infra.times import NotATimeError
from dsh_ebb.services.audit import UnknownChoiceError
from dsh_ebb.views.language import UnknownLanguageError

_CANDIDATES_SHOWN = 5


def sentence(error: Exception) -> str | None:
    match error:
        case NoHomeError(home):
            return f"There is no folder {home} to verify; give DSH's home with --home."
        case NoSuchSessionError(session, home):
            return (
                f"{session!r} is not a log file, a folder with a log, or a session id in {home}; "
                "list the ids with `dsh-ebb sessions`, or choose another home with --home."
            )
        case NotOneInZipError(archive, session, matches):
            found = f"{session!r} matches {matches} sessions in" if session else f"{matches} sessions share"
            return f"{found} {archive}; list them with `dsh-ebb sessions --home ZIP`, and name one as ZIP/ID."
        case AmbiguousSessionError(session, logs):
            names = [f"{log.parent.name} in {log.parent.parent.name}" for log in logs[:_CANDIDATES_SHOWN]]
            shown = ", ".join(names) + (", ..." if len(logs) > len(names) else "")
            return (
                f"{session!r} matches {len(logs)} sessions ({shown}); "
                "give more of the id, or the session's folder."
            )
        case NotATimeError(moment):
            return (
                f"{moment!r:.40} is not a time; give an age such as 12h or 7d, or a date such as 2027-01-31."
            )
        case UnknownChoiceError(word, choices):
            return f"{word!r} is not known here; choose from {', '.join(choices)}."
        case OutputIsALogError(output):
            return f"{output} is a log, or named like one; give --output a name that ends in .html or .md."
        case UnwritableFileError(output, cause):
            return f"Cannot write {output}: {cause.strerror}; give --output a file that you may write."
        case UnknownLanguageError(name):
            return f"{name!r:.40} is not a language of dsh-ebb. Give en or zh."
        case IndexUnusableError(path, cause):
            remedy = f"Try again, or set {CACHE_VARIABLE} to another folder."
            return f"Cannot use the search index {path}: {cause}. {remedy}"
        case OutputError():
            why = error.cause.strerror if error.cause else "standard output is closed"
            return f"Cannot write the output: {why}."
    return None
