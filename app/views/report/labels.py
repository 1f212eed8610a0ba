"""How the report words things."""

from dsh_ebb.domain.audit import Kind
from dsh_ebb.domain.base.times import iso_time
from dsh_ebb.domain.conversation.composition import Content
from dsh_ebb.views.contents import content_name

KINDS = {
    Kind.SHAKE: "Shake",
    Kind.DEEP_SHAKE: "Deep shake",
    Kind.UNDO: "Undo",
    Kind.RESTORE: "Restore",
    Kind.PIN: "Pin",
    Kind.UNPIN: "Unpin",
    Kind.COMPRESS: "Compress",
    Kind.FOLD: "Call fold",
    Kind.PRUNE: "Host prune",
    Kind.COMPACT: "Host compact",
    Kind.REPLACE: "Other",
}


def content_label(content: Content) -> str:
    name = content_name(content)
    return name[0].upper() + name[1:]


def short(number: float) -> str:
    """Three significant figures: 950, 12.3k, 1.5M."""
    number = float(f"{number:.3g}")
    for unit, suffix in ((10**6, "M"), (1000, "k")):
        if abs(number) >= unit:
            return f"{number / unit:g}{suffix}"
    return f"{number:g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def minute(epoch_ms: int) -> str:
    """In UTC, so that a shared page reads the same everywhere."""
    return iso_time(epoch_ms)[:16].replace("T", " ")
