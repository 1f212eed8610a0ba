"""What DSH calls its log files."""

import re
from collections.abc import Iterable

_LOG_NAME = re.compile(r"session(?:\.v(?P<format>[1-9][0-9]{0,8}))?\.jsonl(?:\.zstd)?")


def newest_log_name(names: Iterable[str]) -> str | None:
    """Among the files of one folder. A migration leaves the older log beside the new one."""
    logs = [(int(match["format"] or 0), name) for name in names if (match := _LOG_NAME.fullmatch(name))]
    return max(logs)[1] if logs else None
