"""Why a log, or a line of it, cannot be read. No sentence quotes the log."""

from dsh_ebb.infra.dsh.damage import Damage, PartlyReadError
from dsh_ebb.infra.dsh.from_rows import MalformedEventError
from dsh_ebb.infra.dsh.log_faults import MAX_LOG_BYTES, MAX_LOG_LINES, BadLogError, LogFault, LogFileError
from dsh_ebb.infra.jsonlines import MAX_LINE_BYTES, MAX_NESTING, LineError, LineFault
from dsh_ebb.infra.replay import MissingEventError
from dsh_ebb.projections.surface import NotOnSurfaceError
from dsh_ebb.services import session

_RESTORE = "restore the file from a backup"
_CHOOSE_A_LOG = "give a session id, or a session[.vN].jsonl[.zstd] file as DSH wrote it"
_UNPACK = "unpack it, and give the folder"
_GAPS_SHOWN = 5

_LINES = {
    LineFault.TOO_LONG: f"a line is longer than the limit of {MAX_LINE_BYTES // 2**20} MiB",
    LineFault.TOO_DEEP: f"a line is nested deeper than the limit of {MAX_NESTING} levels",
    LineFault.HUGE_INTEGER: "a line holds an integer with too many digits",
    LineFault.NO_MEMORY: "a line needs more memory than is free",
    LineFault.NOT_UTF8: "a line is not UTF-8 text (UTF-16 and code pages are not read)",
    LineFault.NOT_JSON: "a line is not valid JSON",
    LineFault.CONSTANT: "a line holds {}, which is not JSON",
    LineFault.NOT_AN_OBJECT: "a line is not a JSON object",
    LineFault.NO_SEQ: "a row has no seq",
    LineFault.OUT_OF_ORDER: "a row is missing or out of order, as seq {} should come next",
    LineFault.BROKEN_RULE: "{}",
}
_LOGS = {
    LogFault.CANNOT_OPEN: "{}; give a log file that you may read",
    LogFault.EMPTY: "it is empty, or ends before its header does; " + _CHOOSE_A_LOG,
    LogFault.NOT_A_LOG: "it is not a session log, as {}; " + _CHOOSE_A_LOG,
    LogFault.NO_HEADER: "it is not a session log, as it has no header; " + _CHOOSE_A_LOG,
    LogFault.BAD_HEADER: "its header is invalid ({}); " + _RESTORE,
    LogFault.TEXT_BEFORE_HEADER: "a byte-order mark or a blank line precedes the header; remove it",
    LogFault.BAD_LINE: "{} (line {line}); " + _RESTORE,
    LogFault.CUT_LINE: "the last zstd frame ends inside a line; " + _RESTORE,
    LogFault.CORRUPT_FRAME: "the zstd frame at byte {} is corrupt; " + _RESTORE,
    LogFault.LINE_TOO_LONG: f"{_LINES[LineFault.TOO_LONG]}; {_CHOOSE_A_LOG}",
    LogFault.TOO_LARGE: f"its text passes the limit of {MAX_LOG_BYTES // 2**30} GiB; {_CHOOSE_A_LOG}",
    LogFault.TOO_MANY_LINES: f"it passes the limit of {MAX_LOG_LINES:,} lines; {_CHOOSE_A_LOG}",
    LogFault.TOO_DAMAGED: "it is damaged in too many places; " + _RESTORE,
    LogFault.BROKEN_ZIP: "the zip is cut short or corrupt; export or download it again",
    LogFault.ENCRYPTED_ZIP: "the zip is encrypted; " + _UNPACK,
    LogFault.ZIP_METHOD: "the zip is compressed by a method other than deflate; " + _UNPACK,
    LogFault.NO_LOG_IN_ZIP: "the zip holds no session log; give one that DSH exported",
}


def sentence(error: Exception) -> str | None:
    match error:
        case LogFileError():
            return f"Cannot read {error.path}: {sentence(error.reason)}."
        case PartlyReadError(path, damage):
            return (
                f"{path} is damaged: {_first_fault(damage)}. {_missing(damage)} "
                "The rest was read, and the file is unchanged; `dsh-ebb verify` checks it."
            )
        case LineError():
            return _LINES[error.fault].format(error.detail)
        case BadLogError():
            detail = sentence(error.detail) if isinstance(error.detail, LineError) else error.detail
            return _LOGS[error.fault].format(detail, line=error.line)
        case MalformedEventError(seq, kind, fault):
            return (
                f"event {seq!r:.20} ({kind!r:.40}) is malformed at {fault}; "
                "upgrade dsh-ebb if DSH is newer, or restore the log from a backup"
            )
        case MissingEventError(seq):
            return f"event {seq} is missing or too large to read"
        case NotOnSurfaceError(seq):
            return (
                f"event {seq} replaces messages that are not in the context, "
                "so DSH cannot open this log either; restore it from a backup"
            )
        case session.NoSuchEventError(seq, events):
            bounds = "seqs count from 0" if events is None else f"this session's last is {events - 1}"
            return f"There is no event {seq}; {bounds}."
    return None


def _first_fault(damage: Damage) -> str:
    first, *others = damage.faults.values()
    cause, _, _remedy = (sentence(first) or "").rpartition("; ")
    return cause + (f", the first of {len(others) + 1:,} faults" if others else "")


def _missing(damage: Damage) -> str:
    gaps = damage.gaps
    runs = [f"{first}-{last}" if first < last else str(first) for first, last in gaps[:_GAPS_SHOWN]]
    seqs = ", ".join(runs) + (", ..." if len(gaps) > len(runs) else "")
    count = "1 event" if len(damage.lost) == 1 else f"{len(damage.lost):,} events"
    parts = [f"{count} (seq {seqs})"] * bool(gaps) + ["whatever its damaged end held"] * damage.has_lost_end
    return f"Missing: {' and '.join(parts)}." if parts else "No event is missing."
