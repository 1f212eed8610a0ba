"""Fills the page's templates, which escape every value, under a policy that allows no request."""

import hashlib
from base64 import b64encode
from functools import cache, partial
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from dsh_ebb.domain.base.text import one_line, well_formed
from dsh_ebb.services.report import Facts
from dsh_ebb.views.chart import chart
from dsh_ebb.views.labels import counted, short
from dsh_ebb.views.language import Language
from dsh_ebb.views.report import history, today

# The chart looks the same here as in the web app's tab, so both take it from the same files.
_STYLE_SHEETS = ("shim/web/palette.css", "shim/web/chart.css", "views/report/templates/report.css")


def page(facts: Facts, language: Language) -> str:
    style = "".join(files("dsh_ebb").joinpath(name).read_text(encoding="utf-8") for name in _STYLE_SHEETS)
    html = _template().render(
        facts=facts,
        language=language,
        say=language.pick,
        counted=partial(counted, language=language),
        style=style,
        style_digest=b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        chart=chart(facts.timeline, facts.operations, facts.map.usage.budget, language),
        content_bars=today.content_bars(facts, language),
        tier_bars=today.tier_bars(facts, language),
        listed=today.listed(facts, language),
        history=history.newest_rows(facts.effects, language),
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
    environment.filters.update(minute=history.minute, one_line=one_line, short=short, thousands="{:,}".format)
    return environment.get_template("page.html")
