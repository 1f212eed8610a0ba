"""Fills the page's templates, which escape every value, under a policy that allows no request."""

import hashlib
from base64 import b64encode
from collections import Counter
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from dsh_ebb.domain.audit import AuditEntry
from dsh_ebb.domain.base.text import one_line, well_formed
from dsh_ebb.services.report import Facts
from dsh_ebb.views.report import today
from dsh_ebb.views.report.chart import Chart
from dsh_ebb.views.report.labels import KINDS, content_label, counted, minute, short

_TOOLS_NAMED = 3


def page(facts: Facts) -> str:
    style = (files(__package__) / "templates" / "report.css").read_text(encoding="utf-8")
    html = _template().render(
        facts=facts,
        style=style,
        style_digest=b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        chart=Chart(facts),
        content_bars=today.content_bars(facts),
        tier_bars=today.tier_bars(facts),
        listed=today.listed(facts),
    )
    # Conversation text may hold lone surrogates, which UTF-8 cannot encode.
    return well_formed(html)


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        content_label=content_label,
        counted=counted,
        kind_label=KINDS.__getitem__,
        minute=minute,
        one_line=one_line,
        outcome=_outcome,
        short=short,
        thousands="{:,}".format,
        tools_removed=_tools_removed,
    )
    return environment.get_template("page.html")


def _outcome(done: AuditEntry) -> str:
    words = [done.status, done.cause, "inherited" if done.inherited else None]
    return ", ".join(dict.fromkeys(filter(None, words)))


def _tools_removed(done: AuditEntry) -> str:
    commonest = Counter(done.tools).most_common(_TOOLS_NAMED)
    named = [f"{one_line(tool, 20)} ×{count}" for tool, count in commonest]
    return ", ".join(named + ["…"] * (len(done.tools) > _TOOLS_NAMED))
