"""Checksums and refs. A ref is the start of a checksum over logged text alone.

No rendering and no seq goes into one, so a ref survives forks, our upgrades and DSH's migrations.
These encodings are part of the stored format and must never change.
"""

import re
from collections.abc import Iterable

from blake3 import blake3

from dsh_ebb.domain.base.text import encode

REF_PREFIX = "shake:2:"
REF = re.compile(r"shake:2:[0-9a-f]{12}")
ANY_REF = re.compile(rf"{REF.pattern}|shake:1:[A-Za-z0-9_-]{{1,128}}(?::(?:0|[1-9][0-9]{{0,15}})){{2}}")
"""This also matches the older refs that a session may have brought with it."""
_TYPED_REF = re.compile(
    r"\W*+(?:shake_read\s++)?(?:ref\W++)?"
    r"(?:(?:shake:2:)?(?P<digits>[0-9a-f]{12})|shake:1:(?P<older>[\w:-]++))\W*+",
    re.IGNORECASE | re.ASCII,
)


def text_digest(message_id: str, block: int, start: int, end: int, data: bytes) -> bytes:
    """Of the code points `[start, end)` of one block, given as UTF-8."""
    return blake3(encode(f"text\0{message_id}\0{block}\0{start}\0{end}\0") + data).digest()


def message_digest(message_id: str, texts: Iterable[bytes]) -> bytes:
    return blake3(encode(f"message\0{message_id}\0") + b"".join(texts)).digest()


def call_digest(arguments: bytes, result: bytes) -> bytes:
    return blake3(b"call\0" + arguments + result).digest()


def image_digest(message_id: str, block: int, attachment_id: str) -> bytes:
    """DSH's id for an image is a checksum of its bytes."""
    return blake3(encode(f"image\0{message_id}\0{block}\0{attachment_id}")).digest()


def step_digest(messages: Iterable[bytes]) -> bytes:
    return blake3(b"step\0" + b"".join(messages)).digest()


def span_digest(messages: Iterable[bytes]) -> bytes:
    return blake3(b"span\0" + b"".join(messages)).digest()


def ref_of(digest: bytes) -> str:
    return REF_PREFIX + digest[:6].hex()


def checksum_of(digest: bytes) -> str:
    return digest[:16].hex()


def ref_in(typed: str) -> str:
    """A ref without the quotes, padding, label or capitals that it was copied with."""
    if not (ref := _TYPED_REF.fullmatch(typed)):
        return typed
    return REF_PREFIX + ref["digits"].lower() if ref["digits"] else f"shake:1:{ref['older']}"
