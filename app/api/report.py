"""A session as one self-contained HTML page."""

from pathlib import Path

from dsh_ebb.api.damage import warn_of_damage
from dsh_ebb.api.failures import explained
from dsh_ebb.api.home import open_home
from dsh_ebb.api.profile_settings import profile_settings
from dsh_ebb.domain.settings import Settings
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.page_file import write_page
from dsh_ebb.services.report import gather
from dsh_ebb.views.language import Language
from dsh_ebb.views.report.page import page


@explained()
def write_report(
    session: str | Path,
    output: str | Path,
    *,
    with_text: bool = False,
    home: str | Path | None = None,
    profile: str | None = None,
    language: str = "en",
) -> int:
    """Write the page and return its size in bytes. Raises `EbbError` with a line that names the cause.

    Only `with_text` lets in titles, the start of each prompt, and the workspace. `language` is
    "en" or "zh".
    """
    place = open_home(home, session)
    log = LogFile(place.find(session))
    settings = profile_settings(place, profile) if profile else Settings()
    html = page(gather(log, settings, with_text=with_text), Language.named(language))
    warn_of_damage(log.path, log.damage)
    return write_page(Path(output), html, source=log.path)
