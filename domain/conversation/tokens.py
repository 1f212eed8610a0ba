"""Two ways to count tokens.

*Tokens* are DSH's own estimate, exactly. Every figure that we show or log is in tokens.
*Size* is a closer estimate, above all for Chinese. It only decides tier quotas and summary limits.
"""

import string

from dsh_ebb.domain.base.text import encode, utf16

FRAMING = 4
"""What DSH adds for each block and for each message."""
IMAGE_SIZE = 800
CALL_SIZE = 8


def _hundredths(byte: int) -> int:
    """Fitted to DeepSeek's tokenizer. A code point above ASCII is charged at its first byte."""
    if byte >= 0x80:
        return 65 if byte >= 0xC0 else 0
    char = chr(byte)
    return 20 if char.isalpha() else 71 if char.isdigit() else 15 if char in string.whitespace else 54


_WEIGHTS = bytes(map(_hundredths, range(256)))


def utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(utf16(text)) // 2


def tokens_of_length(utf16_units: int) -> int:
    return (utf16_units + 3) // 4


def text_tokens(text: str) -> int:
    return tokens_of_length(utf16_length(text))


def message_tokens(text: str) -> int:
    """Of a message that holds this one text."""
    return text_tokens(text) + 2 * FRAMING


def size_of_utf8(data: bytes) -> int:
    return (sum(data.translate(_WEIGHTS)) + 99) // 100


def size_of(text: str) -> int:
    return size_of_utf8(encode(text))
