"""A lossless context engine for the DeepSeek Harness coding agent."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dsh_ebb.audit import Audit, audit_sessions
    from dsh_ebb.domain.audit import AuditEntry
    from dsh_ebb.domain.errors import EbbError, EbbWarning, RefusedError, UnreadableLogError
    from dsh_ebb.domain.settings import Settings
    from dsh_ebb.listing import list_sessions
    from dsh_ebb.report import write_report
    from dsh_ebb.sdk import sdk_patch
    from dsh_ebb.session import Session, open_session

__all__ = [
    "Audit",
    "AuditEntry",
    "EbbError",
    "EbbWarning",
    "RefusedError",
    "Session",
    "Settings",
    "UnreadableLogError",
    "audit_sessions",
    "list_sessions",
    "open_session",
    "sdk_patch",
    "write_report",
]

# Imported on first use: the engine and each command pay only for what they need.
_MODULES = {
    "Audit": "audit",
    "AuditEntry": "domain.audit",
    "audit_sessions": "audit",
    "EbbError": "domain.errors",
    "EbbWarning": "domain.errors",
    "RefusedError": "domain.errors",
    "UnreadableLogError": "domain.errors",
    "Settings": "domain.settings",
    "Session": "session",
    "open_session": "session",
    "list_sessions": "listing",
    "sdk_patch": "sdk",
    "write_report": "report",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
