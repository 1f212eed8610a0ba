"""Names that dsh-ebbing-context once gave two settings. It still reads them, so configs may hold them."""

from dsh_ebb.domain.settings.keys import spelling

_CURRENT_NAMES = {
    spelling("notifySubagents"): "notice.notifySubagents",
    spelling("notice.forgivePct"): "notice.growthResetPct",
}


def current_name(obsolete: str) -> str | None:
    return _CURRENT_NAMES.get(spelling(obsolete))
