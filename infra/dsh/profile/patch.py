"""A `cordis.patch.yml`, edited so that every byte outside the changed patches stays as the user wrote it."""

import re
from codecs import BOM_UTF8
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import Any

from ruamel.yaml.error import YAMLError

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.infra.dsh.profile.errors import FileFault, ProfileFileError
from dsh_ebb.infra.dsh.profile.yaml import dsh_yaml, plain

_EMPTY = b"[]\n"
# ruamel.yaml cannot indent nested lists without also indenting the outermost list by this much.
_RUAMEL_INDENT = b"  "
_DOCUMENT_END = re.compile(rb"(?m)^(?=\.\.\.\s)|\Z")


class PatchFile:
    """Change `patches` in place, then write what `render` gives. A missing file reads as empty."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._stored = path.read_bytes() if path.exists() else _EMPTY
        self._parsed = self._parse(self._stored)
        text = b"".join(line + b"\n" for line in self._stored.removeprefix(BOM_UTF8).splitlines())
        text, self._tail = _DOCUMENT_END.split(text, maxsplit=1)
        # ruamel.yaml alone would indent the whole file anew, and treat the comment above a patch as part of
        # the patch before. So it gets the patches without those comments, and writes only the changed ones.
        self._head, self._indent, self._pieces = _split(text, self._parsed)
        if sources := b"".join(source for source, _ in self._pieces):
            self._parsed = self._parse(_move(sources, self._indent, _RUAMEL_INDENT))
        self._as_read = plain(self._parsed)
        self.patches: list[Json] = list(self._parsed)

    @property
    def changed(self) -> bool:
        return bool(plain(self.patches) != self._as_read)

    def patches_of(self, row_id: str) -> list[Json]:
        return [patch for patch in self.patches if patch.get("id") == row_id]

    def remove_rows(self, *row_ids: str) -> None:
        """Remove the entries that insert these rows, and the patches that change them."""
        for patch in list(self.patches):
            entries = patch.get("insert") or [patch]
            doomed = [index for index, entry in enumerate(entries) if entry.get("id") in row_ids]
            if len(doomed) == len(entries):
                self.patches = [other for other in self.patches if other is not patch]
                continue
            for index in reversed(doomed):
                del entries[index]

    def render(self) -> bytes:
        unwritten = {id(patch): patch for patch in self.patches}
        text = self._head
        for patch, as_read, (source, comments) in zip(self._parsed, self._as_read, self._pieces, strict=True):
            if unwritten.pop(id(patch), None) is not None:
                text += source if source and plain(patch) == as_read else self._dump(patch)
            text += comments
        text += b"".join(map(self._dump, unwritten.values())) if self.patches else _EMPTY
        text += self._tail
        if not self._reads_back(text):
            raise ProfileFileError(self.path, FileFault.NOT_EDITABLE)
        if b"\r\n" in self._stored:
            text = text.replace(b"\n", b"\r\n")
        return BOM_UTF8 + text if self._stored.startswith(BOM_UTF8) else text

    def _reads_back(self, text: bytes) -> bool:
        try:
            return bool(plain(self._parse(text)) == plain(self.patches))
        except ProfileFileError:
            return False

    def _dump(self, patch: Json) -> bytes:
        stream = BytesIO()
        dsh_yaml().dump([patch], stream)
        return _move(stream.getvalue(), _RUAMEL_INDENT, self._indent)

    def _parse(self, content: bytes) -> Any:
        try:
            # Like the host, read past a comment that was saved in another encoding.
            patches = dsh_yaml().load(content.decode("utf-8-sig", "replace"))
        except YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            raise ProfileFileError(self.path, FileFault.NOT_YAML, mark and mark.line + 1) from error
        if not _is_mappings(patches) or not all(_is_mappings(patch.get("insert") or []) for patch in patches):
            raise ProfileFileError(self.path, FileFault.NOT_PATCHES)
        return patches


def _is_mappings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _move(text: bytes, old_indent: bytes, new_indent: bytes) -> bytes:
    return re.sub(rb"(?m)^" + old_indent + rb"(?=.)", new_indent, text)


def _split(text: bytes, patches: Any) -> tuple[bytes, bytes, list[tuple[bytes, bytes]]]:
    """What precedes the list, its indent, and each patch's own lines with the comments after them."""
    if patches.fa.flow_style() or not patches:
        # Nothing can follow `[...]`, so its patches are written anew, below the comments around it.
        before = b"".join(text.splitlines(keepends=True)[: patches.lc.line])
        return before + _cut_comments(text, b"")[1], b"", [(b"", b"")] * len(patches)
    indent = b" " * patches.lc.col
    starts = [dash.start() for dash in re.finditer(rb"(?m)^" + indent + rb"-\s", text)]
    pieces = [_cut_comments(text[start:end], indent) for start, end in pairwise([*starts, len(text)])]
    return text[: starts[0]], indent, pieces


def _cut_comments(text: bytes, indent: bytes) -> tuple[bytes, bytes]:
    """Split off the comments and blank lines after a patch. A deeply indented `#` may be in a string."""
    lines = text.splitlines(keepends=True)
    end = len(lines)
    while end and re.match(rb"\s*$| {0,%d}#" % (len(indent) + 2), lines[end - 1]):
        end -= 1
    return b"".join(lines[:end]), b"".join(lines[end:])
