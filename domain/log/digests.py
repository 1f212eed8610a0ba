"""Checksums and refs. A ref is the start of a checksum over logged text alone.

No rendering and no seq goes in, so a ref survives forks, our upgrades and the host's migrations.
These encodings are part of the stored format and must never change.
"""

import re
from collections.abc import Iterable

from blake3 import blake3

from dsh_ebb.domain.text import encode

REF_PREFIX = "shake:2:"
REF = re.compile(r"shake:2:[0-9a-f]{12}")


def text_digest(message_id: str, block: int, start: int, end: int, data: bytes) -> bytes:
    """Of the code points `[start, end)` of one block, given as UTF-8."""
    return blake3(encode(f"text\0{message_id}\0{block}\0{start}\0{end}\0")).update(data).digest()


def message_digest(message_id: str, texts: Iterable[bytes]) -> bytes:
    return blake3(encode(f"message\0{message_id}\0") + b"".join(texts)).digest()


def step_digest(messages: Iterable[bytes]) -> bytes:
    return blake3(b"step\0" + b"".join(messages)).digest()


def span_digest(messages: Iterable[bytes]) -> bytes:
    return blake3(b"span\0" + b"".join(messages)).digest()


def ref_of(digest: bytes) -> str:
    return REF_PREFIX + digest[:6].hex()


def checksum_of(digest: bytes) -> str:
    return digest[:16].hex()
