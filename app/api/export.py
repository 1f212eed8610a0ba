"""A session's whole original conversation, as a document."""

import json
from pathlib import Path

from dsh_ebb.api.failures import explained
from dsh_ebb.api.session import open_session
from dsh_ebb.infra.page_file import write_page
from dsh_ebb.views.language import Language
from dsh_ebb.views.transcript import markdown


@explained()
def export_session(
    session: str | Path,
    output: str | Path | None = None,
    *,
    reasoning: bool = True,
    tool_output: bool = True,
    as_json: bool = False,
    home: str | Path | None = None,
    language: str = "en",
) -> str:
    """Return the Markdown, or the JSON of `Session.transcript()`, and write it to `output` if that is given.

    `language` is "en" or "zh". Raises `EbbError` with a line that names the cause.
    """
    headings, opened = Language.named(language), open_session(session, home=home)
    transcript = opened.transcript(reasoning=reasoning, tool_output=tool_output)
    text = json.dumps(transcript.to_json()) + "\n" if as_json else markdown(transcript, headings)
    if output is not None:
        write_page(Path(output), text, source=opened.path)
    return text
