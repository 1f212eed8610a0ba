"""A session as one self-contained HTML page."""

from pathlib import Path

from dsh_ebb.api.profile_settings import profile_settings
from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.settings import Settings
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.services.report import gather
from dsh_ebb.views.errors import explained
from dsh_ebb.views.report.page import page

_LOG_ENDINGS = ".jsonl", ".jsonl.zstd"


@explained()
def write_report(
    session: str | Path,
    output: str | Path,
    *,
    with_text: bool = False,
    home: str | Path | None = None,
    profile: str | None = None,
) -> int:
    """Write the page and return its size in bytes. Raises `EbbError` with a line that names the cause.

    Only `with_text` lets in titles, the start of each prompt, and the workspace.
    """
    place, output = Home.locate(home), Path(output)
    log = place.find(session)
    settings = profile_settings(place, profile) if profile else Settings()
    try:
        if output.resolve().name.endswith(_LOG_ENDINGS) or (output.exists() and output.samefile(log)):
            raise RefusedError(
                f"{output} is a log, or named like one; give --output another name, such as report.html."
            )
        return output.write_bytes(page(gather(LogFile(log), settings, with_text=with_text)).encode())
    except OSError as error:
        raise RefusedError(
            f"Cannot write {output}: {error.strerror}; give --output a file that you may write."
        ) from error
