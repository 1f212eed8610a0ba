"""Two token figures.

*Tokens* are the host's own estimate, exactly: whatever the host checks or sums must use them.
*Size* is a closer estimate, above all for Chinese, and serves tier quotas and summary caps.
"""

import string
import zlib

from dsh_ebb.domain.model import Json
from dsh_ebb.domain.text import encode, stringify, utf16

FRAMING = 4
"""What the host adds for each block and for each message."""
IMAGE_SIZE = 800
CALL_SIZE = 8


def utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(utf16(text)) // 2


def quarter(units: int) -> int:
    return (units + 3) // 4


def text_tokens(text: str) -> int:
    return quarter(utf16_length(text))


def json_length(value: object) -> int:
    return utf16_length(stringify(value))


def attachment_tokens(block: Json) -> int:
    if block.get("type") == "image":
        block = {key: value for key, value in block.items() if key != "offloaded"}
    return quarter(json_length(block)) + FRAMING


def content_tokens(content: list[Json]) -> int:
    """The price of a message that we write: text, and attachments carried over."""
    return FRAMING + sum(
        text_tokens(block["text"]) + FRAMING if block.get("type") == "text" else attachment_tokens(block)
        for block in content
    )


def _hundredths(byte: int) -> int:
    """Fitted to DeepSeek's tokenizer. A code point above ASCII is charged at its first byte."""
    if byte >= 0x80:
        return 65 if byte >= 0xC0 else 0
    char = chr(byte)
    return 20 if char.isalpha() else 71 if char.isdigit() else 15 if char in string.whitespace else 54


_WEIGHTS = bytes(map(_hundredths, range(256)))
_EXACT_RUN = 65_520 // max(_WEIGHTS)


def size_of_utf8(data: bytes) -> int:
    # Adler-32's low half is the sum of the bytes, exact over a short run, and far faster than `sum`.
    weights = data.translate(_WEIGHTS)
    total = 0
    for start in range(0, len(weights), _EXACT_RUN):
        total += zlib.adler32(weights[start : start + _EXACT_RUN], 0) & 0xFFFF
    return (total + 99) // 100


def size_of(text: str) -> int:
    return size_of_utf8(encode(text))
