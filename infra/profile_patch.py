"""A `cordis.patch.yml`, edited so that every byte outside the changed patches stays as the user wrote it."""

import re
from codecs import BOM_UTF8
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import TaggedScalar
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarbool import ScalarBoolean

from dsh_ebb.domain.errors import RefusedError
from dsh_ebb.domain.model import Json

_EMPTY = b"[]\n"


class Expression(str):
    """A `!!js` value, which only DSH can evaluate."""


def plain(node: Any) -> Any:
    """A YAML node as built-in types, without its comments and styles."""
    match node:
        case TaggedScalar():
            return Expression(node.value)
        case dict():
            return {plain(key): plain(value) for key, value in node.items()}
        case list():
            return [plain(item) for item in node]
        case bool() | ScalarBoolean():
            return bool(node)
    return next((kind(node) for kind in (int, float, str) if isinstance(node, kind)), node)


def without_expressions(config: Any) -> Any:
    """A plain config less the settings that only DSH can evaluate."""
    if not isinstance(config, dict):
        return {} if isinstance(config, Expression) else config
    kept = {key: value for key, value in config.items() if not isinstance(value, Expression)}
    return {key: without_expressions(value) for key, value in kept.items()}


class PatchFile:
    """Change `patches` in place, then write what `render` gives. A missing file reads as empty."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._stored = path.read_bytes() if path.exists() else _EMPTY
        self._parsed = self._parse(self._stored)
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
        # ruamel.yaml alone would indent the whole file anew, and drop the comment after a removed patch.
        head, indent, pieces = self._split(self._stored.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n"))
        unwritten = {id(patch): patch for patch in self.patches}
        text = head
        for patch, as_read, (source, comments) in zip(self._parsed, self._as_read, pieces, strict=True):
            if unwritten.pop(id(patch), None) is not None:
                text += source if source and plain(patch) == as_read else _dump(patch, indent)
            text += comments
        text += b"".join(_dump(patch, indent) for patch in unwritten.values()) if self.patches else _EMPTY
        if plain(self._parse(text)) != plain(self.patches):
            raise RefusedError(f"{self.path} cannot be edited safely; write it as a plain YAML list.")
        if b"\r\n" in self._stored:
            text = text.replace(b"\n", b"\r\n")
        return BOM_UTF8 + text if self._stored.startswith(BOM_UTF8) else text

    def _split(self, text: bytes) -> tuple[bytes, bytes, list[tuple[bytes, bytes]]]:
        """What precedes the list, its indent, and each patch's own lines with the comments after them."""
        text = text.removesuffix(b"\n") + b"\n"
        if self._parsed.fa.flow_style() or not self._parsed:
            # Nothing can follow `[...]`, so its patches are written anew, below the comments around it.
            before = b"".join(text.splitlines(keepends=True)[: self._parsed.lc.line])
            return before + _cut_comments(text)[1], b"", [(b"", b"")] * len(self._parsed)
        indent = b" " * self._parsed.lc.col
        starts = [dash.start() for dash in re.finditer(rb"(?m)^" + indent + rb"-\s", text)]
        pieces = [_cut_comments(text[start:end]) for start, end in pairwise([*starts, len(text)])]
        return text[: starts[0]], indent, pieces

    def _parse(self, content: bytes) -> Any:
        try:
            # Like the host, read past a comment that was saved in another encoding.
            patches = _yaml().load(content.decode("utf-8-sig", "replace"))
        except YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            where = f" at line {mark.line + 1}" if mark else ""
            raise RefusedError(
                f"{self.path} is not valid YAML{where}; fix it and save it as UTF-8."
            ) from error
        if not _is_mappings(patches) or not all(_is_mappings(patch.get("insert") or []) for patch in patches):
            raise RefusedError(f"{self.path} must be a list of patches, each a mapping; write [] for none.")
        return patches


def _is_mappings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def _dump(patch: Json, indent: bytes) -> bytes:
    stream = BytesIO()
    _yaml().dump([patch], stream)
    # The offset of nested lists also moves the outermost one.
    return re.sub(rb"(?m)^  ", indent, _cut_comments(stream.getvalue())[0])


def _cut_comments(text: bytes) -> tuple[bytes, bytes]:
    """Parts a text from the comments and blank lines at its end."""
    lines = text.splitlines(keepends=True)
    end = len(lines)
    while end and lines[end - 1].strip()[:1] in (b"", b"#"):
        end -= 1
    return b"".join(lines[:end]), b"".join(lines[end:])
