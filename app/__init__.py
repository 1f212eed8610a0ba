"""A lossless context engine for the DeepSeek Harness coding agent."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dsh_ebb.api.audit import audit_sessions
    from dsh_ebb.api.cost import estimate_cost
    from dsh_ebb.api.export import export_session
    from dsh_ebb.api.listing import list_sessions
    from dsh_ebb.api.report import write_report
    from dsh_ebb.api.search import search_sessions
    from dsh_ebb.api.session import Session, open_session
    from dsh_ebb.domain.audit import AuditEntry
    from dsh_ebb.domain.base.errors import EbbError, EbbWarning, RefusedError, UnreadableLogError
    from dsh_ebb.domain.settings import Settings
    from dsh_ebb.services.audit import Audit
    from dsh_ebb.setup.sdk import sdk_patch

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
    "estimate_cost",
    "export_session",
    "list_sessions",
    "open_session",
    "sdk_patch",
    "search_sessions",
    "write_report",
]

# Imported on first use: the engine and each command pay only for what they need.
_MODULES = {
    "Audit": "services.audit",
    "AuditEntry": "domain.audit",
    "audit_sessions": "api.audit",
    "EbbError": "domain.base.errors",
    "EbbWarning": "domain.base.errors",
    "RefusedError": "domain.base.errors",
    "UnreadableLogError": "domain.base.errors",
    "Settings": "domain.settings",
    "Session": "api.session",
    "open_session": "api.session",
    "estimate_cost": "api.cost",
    "export_session": "api.export",
    "list_sessions": "api.listing",
    "sdk_patch": "setup.sdk",
    "search_sessions": "api.search",
    "write_report": "api.report",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
