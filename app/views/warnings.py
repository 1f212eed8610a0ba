"""What a reader should know about a result that was given all the same."""

from pathlib import Path


def superseded_logs(database: Path) -> str:
    return (
        f"DSH now keeps sessions in {database}, which this version cannot read. "
        "Results come from the older log files and may be out of date; upgrade dsh-ebb."
    )


def partly_searched(log: Path) -> str:
    return f"{log} is damaged, so only what is left of it was searched; `dsh-ebb map` says what is missing."


def doubtful_setting(profile: str, line: str, *, is_unused: bool) -> str:
    return f"{'Ignored in' if is_unused else 'In'} profile {profile!r}: {line}"
