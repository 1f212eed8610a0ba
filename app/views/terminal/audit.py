"""What `audit` and `report` print."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from dsh_ebb.domain.audit import JSON_FIELDS, AuditEntry, Status
from dsh_ebb.views.language import Language
from dsh_ebb.views.terminal.layout import headings_in, local_time, table
lazy from dsh_ebb.services.audit import Audit

READING_LOGS = "Reading logs"
ONE_FORMAT = "Choose one of --json, --csv and --format."
ONE_SESSION = "Give SESSION or --session, not both."

# Where a spreadsheet could begin a formula. In some locales it splits cells at semicolons.
_FORMULA = re.compile(r"""(?:\A|(?<=[;\t\n]))(?=[ "]*[-=+@－＝＋＠])|\A(?=\s)""")
_BYTE_ORDER_MARK = "\ufeff"
"""Without it, Excel reads the file in the system's code page."""


def not_a_status(word: str) -> str:
    return f"{word!r} is not a status."


def skipped_log(problem: str) -> str:
    return f"skipped a log. {problem}"


def report_written(output: Path, size: int, language: Language, *, with_text: bool) -> str:
    say, kilobytes = language.pick, f"{size / 1000:,.0f} KB"
    holds = say("It holds no conversation text.", "其中不含对话内容。")
    if with_text:
        holds = say(
            "It holds conversation text; read it before you share it.", "其中含有对话内容，分享前请先查看。"
        )
    return say(f"Wrote {output} ({kilobytes}). ", f"已写入 {output}（{kilobytes}）。") + holds


def audit_text(found: Audit, language: Language) -> str:
    headings = "time", "session", "kind", "by", "why", "status", "messages", "freed", "workspace"
    totals = language.pick(
        "Operations: {:,}, pending: {:,}, tokens freed: {:,}, sessions read: {:,}",
        "操作：{:,}，待执行：{:,}，释放的 token：{:,}，读取的会话：{:,}",
    ).format(len(found.operations), len(found.pending), found.tokens_freed, found.sessions)
    if not found.operations:
        return totals
    return f"{table(headings_in(language, *headings), map(_table_row, found.operations))}\n\n{totals}"


def _table_row(entry: AuditEntry) -> tuple[str | int, ...]:
    notes = [entry.cause] if entry.cause else []
    if entry.inherited and entry.status != Status.INHERITED:
        notes.append("inherited")
    status = f"{entry.status} ({', '.join(notes)})" if notes else entry.status
    what = local_time(entry.time_ms), entry.session, entry.kind, entry.actor, entry.reason or ""
    return *what, status, entry.messages, entry.tokens_freed, entry.workspace or ""


def audit_csv(entries: Iterable[AuditEntry], *, for_a_file: bool) -> str:
    sheet = io.StringIO()
    writer = csv.writer(sheet, lineterminator="\n")
    writer.writerow(JSON_FIELDS)
    writer.writerows(map(_csv_cell, entry.to_json().values()) for entry in entries)
    return (_BYTE_ORDER_MARK if for_a_file else "") + sheet.getvalue().removesuffix("\n")


def _csv_cell(value: object) -> object:
    if isinstance(value, dict):
        value = " ".join(f"{tool}:{count}" for tool, count in value.items())
    return _FORMULA.sub("'", value) if isinstance(value, str) else value
