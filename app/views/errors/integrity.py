"""What `verify` finds wrong with our own checksums, refs and records."""

from dsh_ebb.domain.base.text import one_line
from dsh_ebb.services.verification import CheckEndedError, Flaw, IntegrityError
from dsh_ebb.views.errors import logs

_FLAWS = {
    Flaw.ALTERED_TEXT: "the text fails the checksum that was taken of it",
    Flaw.SKIPPED_RECORD: "the record is malformed, out of turn or from a newer version",
    Flaw.ALTERED_ORIGINALS: "the messages that it replaced fail its checksum",
    Flaw.DEAD_REF: "no original text matches {whole}",
    Flaw.ALTERED_MESSAGE: "message {short} fails the checksum that the shake froze",
    Flaw.ALTERED_STEP: "step {short} fails the checksum that the shake froze",
    Flaw.ALTERED_QUOTATION: "the restored history does not hold the original text of {short}",
    Flaw.DEAD_PIN: "nothing in the context matches the pin {short}",
    Flaw.FALSE_TAIL: "damage to the file looks like a cut write, so DSH will drop all that follows it; "
    "copy the file before DSH opens it",
}


def sentence(error: Exception) -> str | None:
    match error:
        case IntegrityError(flaw, subject):
            return _FLAWS[flaw].format(whole=subject, short=one_line(subject, 60))
        case CheckEndedError(cause):
            return f"the check ends here: {logs.sentence(cause)}"
    return None
