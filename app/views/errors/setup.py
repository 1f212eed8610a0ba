"""Why a profile cannot be read, or the plugin cannot be installed in it."""

from dsh_ebb.infra.dsh.home import BadProfileNameError
from dsh_ebb.infra.dsh.probes import TIMEOUT_SECONDS, ProbeError, ProbeFault
from dsh_ebb.infra.dsh.profile.errors import (
    ConfigNotAGroupError,
    FileFault,
    NoSuchProfileError,
    ProfileFileError,
)
from dsh_ebb.setup import install

_FILES = {
    FileFault.NOT_JSON: "{path} is not valid JSON ({detail}); fix it and try again.",
    FileFault.NOT_AN_OBJECT: "{path} must hold a JSON object; fix it and try again.",
    FileFault.WRONG_TYPE: "{detail!r} in {path} has the wrong type; fix or remove it.",
    FileFault.NOT_YAML: "{path} is not valid YAML{at_line}; fix it and save it as UTF-8.",
    FileFault.NOT_PATCHES: "{path} must be a list of patches, each a mapping; write [] for none.",
    FileFault.NOT_EDITABLE: "{path} cannot be edited safely; write it as a plain YAML list.",
}
_PROBES = {
    ProbeFault.FAILED: "{}",
    ProbeFault.SILENT_EXIT: "it exited with {}",
    ProbeFault.TIMED_OUT: f"it did not answer within {TIMEOUT_SECONDS} s",
    ProbeFault.NOT_AN_ENGINE: "it did not answer as an engine",
    ProbeFault.NOT_DSH: "it did not answer as DSH",
}


def sentence(error: Exception) -> str | None:
    match error:
        case BadProfileNameError(name):
            return f"{name!r} is not a profile name; give a plain name such as 'web'."
        case NoSuchProfileError(folder, shipped):
            return (
                f"There is no profile {folder.name!r} in {folder.parent}; "
                f"create it in DSH first, or choose one of {', '.join(shipped)}."
            )
        case ProfileFileError(path, fault, detail):
            return _FILES[fault].format(
                path=path, detail=detail, at_line=f" at line {detail}" if detail else ""
            )
        case ProbeError():
            return _PROBES[error.fault].format(error.detail)
        case ConfigNotAGroupError():
            return "dsh-ebb's config is not a group of settings; correct it, then install again."
        case install.PythonInCacheError(cache):
            return (
                f"This Python lives in the cache {cache}, which may be emptied at any time; "
                "run `uv tool install` on the clone or git URL, then `dsh-ebb install`."
            )
        case install.EngineNotIsolatedError(python, cause):
            return (
                f"{python} cannot start the engine in isolated mode ({sentence(cause)}); install dsh-ebb "
                "with `uv tool install` or in a virtual environment, not with --user or PYTHONPATH."
            )
        case install.UnknownModeError(typed):
            return f"--auto takes false, rescue, true or lean, and not {typed!r:.40}."
        case install.SecondRowError(file):
            return f"{file} already inserts a dsh-ebb row; remove that row, then install again."
        case install.OriginalsEnabledError(profile, names):
            return (
                f"Profile {profile!r} has {' and '.join(names)}, whose commands and tools share names with "
                "ours; run again with --replace to switch over and keep your settings."
            )
        case install.FileAccessError():
            return f"{error.cause}; check the path and its permissions, then run this again."
    return None
