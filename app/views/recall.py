"""Pages and hits as plain text, for the model and for the terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dsh_ebb.domain.base.text import one_line
from dsh_ebb.domain.recall.changes import Change
from dsh_ebb.domain.recall.hits import Copy, Hit, Hits, Match
from dsh_ebb.domain.recall.pages import Page
from dsh_ebb.domain.recall.passages import Passage
from dsh_ebb.domain.recall.search import Query, repeats

_LISTED_COPIES = 4


def page_text(page: Page) -> str:
    """One line about the page, and then its text with nothing escaped."""
    facts = ["" if page.turn is None else f"T{page.turn} {page.source or ''}".rstrip()]
    facts.append(f"from session {one_line(page.session, 80)}" if page.session else "")
    if len(page.text) == page.total_length:
        facts.append(f"all {page.total_length} chars")
    else:
        facts.append(f"lines {page.first_line}-{page.last_line} of {page.total_lines}")
        facts.append(f"chars {page.offset}-{page.offset + len(page.text)} of {page.total_length}")
    facts.append("" if page.done else f"continue with offset={page.next_offset}")
    facts.append(_stale(page.stale))
    facts.append(f"before pruning: {' '.join(page.before_pruning)}" if page.before_pruning else "")
    return f"[{'; '.join(filter(None, facts))}]\n{page.text}"


def with_hint(found: Hits, query: Query, *, across_sessions: bool = False) -> Hits:
    if found.hits:
        return found
    return found.model_copy(update={"hint": _hint(found, query, across_sessions=across_sessions)})


def hits_text(found: Hits) -> str:
    if not found.hits:
        return found.hint or ""
    sections = list(_sections(found.hits))
    if found.hits[0].match is Match.WORDS:
        absent = f" Not found: {one_line(', '.join(found.absent), 120)}." if found.absent else ""
        sections.insert(0, f"No exact match, so these are the best by words.{absent}")
    if found.related:
        sections += ["Also, by words:", *_sections(found.related)]
    return "\n".join(sections)


def more_hits(found: Hits, query: Query) -> str:
    more = f"\n[More: skip={query.skip + len(found.hits)}]" if found.more else ""
    return (
        more
        + "\n[Not complete: some sessions are still being indexed. Search again later.]" * found.incomplete
    )


def _hint(found: Hits, query: Query, *, across_sessions: bool) -> str:
    if query.skip:
        return "No more hits. Use a smaller skip."
    if not found.searched and query.filters:
        return (
            "No removed text passes those filters. Leave one out. A source is a tool, a part of a path or "
            "command, user, assistant, reasoning, summary, call, result or failed."
        )
    if not found.searched and not across_sessions:
        return "Nothing has left the context yet, and text that is still in it is not searched."
    advice = "Try plain words without regex" if query.is_regex else "Try other words, a name or a path"
    wider = ", or no filters" if query.filters else ""
    where = (
        "these sessions" if across_sessions else "what has left the context. Text still in it is not searched"
    )
    return f"No match in {where}. {advice}{wider}."


@dataclass
class _Section:
    first: Hit
    passages: list[Passage]
    copies: set[tuple[str, int]]
    """The turn of each and, if it is another, its session."""


def _sections(hits: Sequence[Hit]) -> Iterator[str]:
    """One for each text. A hit that repeats an earlier one from the same source is only named there."""
    sections: dict[str, _Section] = {}
    for hit in hits:
        same_source = (section for section in sections.values() if section.first.source == hit.source)
        if original := next((s for s in same_source if repeats(hit.passages, s.passages)), None):
            original.copies.add(_place(hit, original.first))
        else:
            section = sections.setdefault(hit.passage_ref, _Section(hit, [], set()))
            section.passages += hit.passages
            section.copies |= {_place(copy, hit) for copy in hit.copies}
    return map(_section_text, sections.values())


def _place(copy: Hit | Copy, first: Hit) -> tuple[str, int]:
    return "" if copy.session == first.session else one_line(copy.session or "this session", 80), copy.turn


def _section_text(section: _Section) -> str:
    hit, turns = section.first, [f"{session} T{turn}".lstrip() for session, turn in sorted(section.copies)]
    also = ", ".join(turns if len(turns) <= _LISTED_COPIES else [turns[0], "…", *turns[-2:]])
    notes = [
        f"session {one_line(hit.session, 80)}, {hit.time[:10]}" if hit.session and hit.time else "",
        f"{hit.matches} matches" if hit.matches > 1 and hit.match is not Match.WORDS else "",
        f"copies in {also}" if also else "",
        _stale(hit.stale),
    ]
    what = f"{hit.source} (arguments)" if hit.kind.startswith("call ") else hit.source
    heading = "; ".join(filter(None, [f"T{hit.turn} {what} → {hit.passage_ref}", *notes]))
    passages = sorted(section.passages, key=lambda passage: passage.line)
    return "\n".join([f"--- {heading}", *(f"[line {p.line}]\n{p.text}" for p in passages)])


def _stale(change: Change | None) -> str:
    if not change:
        return ""
    name = change.path.rpartition("/")[2]
    return f"stale: {one_line(name, 60)} was changed in T{change.turn}"
