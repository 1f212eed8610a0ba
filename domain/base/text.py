"""Host text in Python. It may hold lone surrogates, which must survive a round trip."""

import json


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def character_start(data: bytes, position: int) -> int:
    """The position itself, or the start of the UTF-8 character that it falls inside."""
    while position < len(data) and data[position] & 0xC0 == 0x80:
        position -= 1
    return position


def utf16(text: str) -> bytes:
    return text.encode("utf-16-le", "surrogatepass")


def stringify(value: object) -> str:
    """As `JSON.stringify`: a lone surrogate is escaped, since raw it would fail a request."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.encode("utf-8", "backslashreplace").decode()


def well_formed(text: str) -> str:
    """Providers refuse a request that holds a lone surrogate."""
    return utf16(text).decode("utf-16-le", "replace")


def one_line(text: str, limit: int) -> str:
    """The start of a text, printable and on one line, in at most `limit` code points."""
    line = " ".join(text.lstrip()[: limit * 4].split())
    if not line.isprintable():
        line = " ".join("".join(char if char.isprintable() else " " for char in line).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"
