"""The text of a summary block. Its header is a rendering: coverage always comes from events."""

import re
from collections.abc import Sequence

from dsh_ebb.domain.calls import coverage_of
from dsh_ebb.domain.history import as_history, defuse, read_hint
from dsh_ebb.domain.log.digests import ref_of
from dsh_ebb.domain.log.nodes import Coverage, Heading, Node, digest_of_span

_HEADER = re.compile(r"〔([^〕\n]*)〕([^\n]*)")
_TIER_FIELDS = {"L1": 1, "L2": 2, "L3": 3}


def turn_range(coverage: Coverage) -> str:
    first, last = coverage.first_turn, coverage.last_turn
    return f"T{first}" if first == last else f"T{first}–T{last}"


def block_text(tier: int, span: Sequence[Node], title: str, summary: str) -> str:
    coverage = coverage_of(span)
    header = (
        f"〔L{tier}｜{turn_range(coverage)}｜ev {coverage.first_seq}–{coverage.last_seq}〕{defuse(title)}"
    )
    held = [*coverage.held, *([f"images: {coverage.images}"] if coverage.images else [])]
    postscript = read_hint(ref_of(digest_of_span(span))) + (f"; held {', '.join(held)}" if held else "")
    return f"{header}\n{as_history(summary, postscript)}"


def parse_heading(text: str) -> Heading | None:
    """Reads the headers of every dsh-ebbing-context version as well as ours."""
    if not (header := _HEADER.match(text)):
        return None
    fields = (field.strip() for field in header[1].split("｜"))
    tier = next((_TIER_FIELDS[field] for field in fields if field in _TIER_FIELDS), 1)
    return Heading(tier, header[2].strip() or header[1])
