"""The page: its figures, the chart, the map and the history, under a policy that allows no request."""

import hashlib
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from importlib.resources import files

from dsh_ebb.domain.audit import AuditEntry, Status
from dsh_ebb.domain.base.text import one_line
from dsh_ebb.domain.conversation.composition import Content
from dsh_ebb.services.report import Facts
from dsh_ebb.views.report import today
from dsh_ebb.views.report.chart import chart
from dsh_ebb.views.report.labels import CONTENTS, KINDS, counted, minute, short
from dsh_ebb.views.report.markup import Markup, row, table, tag

_ROWS_SHOWN, _ROWS_KEPT = 12, 3000
_TOOLS_NAMED = 3
_HEADINGS = "Time (UTC)", "Operation", "By", "Why", "Outcome", "Messages", "Tokens freed", "Results removed"


def page(facts: Facts) -> str:
    style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    digest = b64encode(hashlib.sha256(style.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
    title = one_line(facts.words.title if facts.words else "", 120) or "Context report"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", **{"http-equiv": "Content-Security-Policy"}, content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{title} · dsh-ebb"),
        tag("style", Markup(style)),
    )
    main = tag(
        "main",
        _header(title, facts),
        tag("div.figures", *_figures(facts)),
        _card(
            "Context over time",
            "Tokens in each model request. A larger mark freed more; a hollow one did not complete.",
            tag("div.scrolls", chart(facts)),
            _legend(facts),
        ),
        _card(
            "Today's map",
            "What the next request holds, by kind and by tier.",
            tag("div.pair", today.contents(facts), today.zones(facts)),
            today.listing(facts),
        ),
        _card("History", "Newest first.", *_history(facts.operations)),
        _footer(facts),
    )
    return "<!doctype html>\n" + tag("html", head, tag("body", main), lang="en")


def _header(title: str, facts: Facts) -> Markup:
    samples = facts.timeline.samples
    first, last = samples[0], samples[-1]
    about = [
        tag("code", one_line(facts.session, 80)),
        counted(last.turn, "turn"),
        counted(last.requests, "request"),
    ]
    if last.time:
        about.append(" to ".join(dict.fromkeys([minute(first.time), minute(last.time)])) + " UTC")
    if facts.words:
        about.append(tag("code", one_line(facts.words.workspace, 200)))
    return tag(
        "header",
        tag("p.brand", "dsh-ebb"),
        tag("h1", title),
        tag("p.about", *(tag("span", a) for a in about)),
    )


def _figures(facts: Facts) -> Iterator[Markup]:
    now, operations = facts.map.usage.used, facts.operations
    peak = max(facts.timeline.samples, key=lambda sample: sample.total)
    freed = sum(done.tokens_freed for done in operations)
    pending = sum(done.is_pending for done in operations)
    failed = sum(done.status is Status.FAILED for done in operations)
    for label, figure, note in (
        ("In context now", short(now), "tokens, as DSH's meter counts them"),
        ("Peak", short(peak.total), f"in turn {peak.turn:,}"),
        ("Freed", short(freed), f"{freed / max(now + freed, 1):.0%} of all tokens"),
        ("Operations", f"{len(operations):,}", f"{pending:,} pending, {failed:,} failed"),
    ):
        yield tag("div", tag("span", label), tag("b", figure), tag("span", note))


def _card(heading: str, note: str, *body: Markup) -> Markup:
    return tag("section", tag("div.heading", tag("h2", heading), tag("p", note)), *body)


def _legend(facts: Facts) -> Markup:
    series = zip(
        Content, zip(*(sample.tokens for sample in facts.timeline.samples), strict=True), strict=True
    )
    keys = [tag(f"li.{content}", CONTENTS[content]) for content, tokens in series if any(tokens)]
    return tag("ul.legend", *reversed(keys))


def _history(operations: list[AuditEntry]) -> Iterator[Markup]:
    rows = [_row(number, done) for number, done in reversed(list(enumerate(operations, 1))[-_ROWS_KEPT:])]
    if not rows:
        yield tag("p", "Nothing has left this context.")
        return
    yield table("history", _HEADINGS, rows[:_ROWS_SHOWN])
    if earlier := rows[_ROWS_SHOWN:]:
        summary = tag("summary", counted(len(earlier), "earlier operation"))
        yield tag("details", summary, table("history", _HEADINGS, earlier))
    if left_out := len(operations) - len(rows):
        yield tag(
            "p",
            f"The first {left_out:,} are only in the chart. ",
            tag("code", "dsh-ebb audit"),
            " lists them all.",
        )


def _row(number: int, done: AuditEntry) -> Markup:
    outcome = [done.status, done.cause, "inherited" if done.inherited else None]
    tools = [
        f"{one_line(tool, 20)} ×{count}" for tool, count in Counter(done.tools).most_common(_TOOLS_NAMED)
    ]
    return row(
        minute(done.time_ms),
        tag(f"i.{done.kind}", KINDS[done.kind]),
        done.actor,
        done.reason or "",
        tag(f"i.{done.status}", ", ".join(dict.fromkeys(filter(None, outcome)))),
        done.messages,
        done.tokens_freed,
        ", ".join(tools + ["…"] * (len(done.tools) > _TOOLS_NAMED)),
        id=f"op-{number}",
    )


def _footer(facts: Facts) -> Markup:
    holds = "titles, the start of each prompt, and the workspace" if facts.words else "no conversation text"
    return tag(
        "footer", f"This page holds {holds}. Logged text that left the context is still in the session's log."
    )
