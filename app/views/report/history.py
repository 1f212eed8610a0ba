"""The report's table of operations."""

from collections import Counter
from dataclasses import dataclass

from dsh_ebb.domain.audit import AuditEntry, Kind, Status
from dsh_ebb.domain.base.text import one_line
from dsh_ebb.domain.base.times import iso_time
from dsh_ebb.domain.conversation.composition import Content
from dsh_ebb.services.effects import Effect
from dsh_ebb.views.labels import content_name, turns_in_words
from dsh_ebb.views.language import Language
from dsh_ebb.views.operations import actor_name, cause_in_words, kind_label, status_name, trigger_in_words

_MOST_ROWS = 3000
_TOOLS_NAMED = 3


@dataclass(frozen=True)
class Row:
    entry: AuditEntry
    name: str
    by: str
    outcome: str
    turns: str
    what: str


def newest_rows(effects: list[Effect], language: Language) -> list[Row]:
    return [_row(effect, language) for effect in reversed(effects[-_MOST_ROWS:])]


def minute(epoch_ms: int) -> str:
    """In UTC, so that a shared page reads the same everywhere. A log may give no time."""
    return iso_time(epoch_ms)[:16].replace("T", " ") if epoch_ms else ""


def _row(effect: Effect, language: Language) -> Row:
    entry = effect.entry
    is_inherited = entry.inherited and entry.status is not Status.INHERITED
    outcome = (
        status_name(entry.status, language),
        cause_in_words(entry, language),
        is_inherited and status_name(Status.INHERITED, language),
    )
    return Row(
        entry=entry,
        name=kind_label(entry.kind, language),
        by=trigger_in_words(entry, language) or actor_name(entry.actor, language),
        outcome=", ".join(word for word in outcome if word),
        turns=turns_in_words(*effect.turns, language) if effect.turns else "",
        what=_what(effect, language),
    )


def _what(effect: Effect, language: Language) -> str:
    """The kinds of content that it replaced, largest first."""
    entry = effect.entry
    if entry.kind in (Kind.PIN, Kind.UNPIN):
        return entry.reason or ""
    tools = [
        f"{one_line(tool, 20)} ×{count}" for tool, count in Counter(entry.tools).most_common(_TOOLS_NAMED)
    ]
    tools += ["…"] * (len(entry.tools) > _TOOLS_NAMED)
    return language.pick(", ", "、").join(
        content_name(content, language)
        + (f" ({', '.join(tools)})" if content is Content.RESULTS and tools else "")
        for content, _ in effect.contents.most_common()
    )
