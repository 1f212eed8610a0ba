"""A lossless context engine for the DeepSeek Harness coding agent."""

# The engine and each command pay only for what they use.
lazy from dsh_ebb.api.audit import audit_sessions
lazy from dsh_ebb.api.cost import estimate_cost
lazy from dsh_ebb.api.export import export_session
lazy from dsh_ebb.api.listing import list_sessions
lazy from dsh_ebb.api.report import write_report
lazy from dsh_ebb.api.search import search_sessions
lazy from dsh_ebb.api.session import Session, open_session
lazy from dsh_ebb.domain.audit import AuditEntry
lazy from dsh_ebb.domain.base.errors import EbbError, EbbWarning, RefusedError, UnreadableLogError
lazy from dsh_ebb.domain.settings import Settings
lazy from dsh_ebb.services.audit import Audit
lazy from dsh_ebb.setup.sdk import sdk_patch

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
