"""YAML as DSH reads it: js-yaml's JSON schema, plus `!!js`."""

import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import TaggedScalar
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarbool import ScalarBoolean
from ruamel.yaml.scanner import RoundTripScanner
from ruamel.yaml.tag import Tag

from dsh_ebb.domain.settings.config import Expression

_TAG_PREFIX = "tag:yaml.org,2002:"
# Any other plain scalar is a string to DSH: `4_000`, `yes`, a date and the merge key `<<` among them.
_PLAIN_SCALARS = {
    "null": re.compile(r"|~|null|Null|NULL"),
    "bool": re.compile(r"true|True|TRUE|false|False|FALSE"),
    "int": re.compile(r"[-+]?(?:[0-9]+|0b[01]+|0o[0-7]+|0x[0-9a-fA-F]+)"),
    "float": re.compile(
        r"(?:[-+]?[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)"
    ),
}
_INDENTED_WITH_A_TAB = re.compile(r" *\t[ \t]*[^\s#\0]")


class _Resolver(VersionedResolver):
    @property
    def processing_version(self) -> tuple[int, int]:
        """DSH ignores a `%YAML 1.1` line."""
        return 1, 2

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is not ScalarNode or not implicit[0]:
            return super().resolve(kind, value, implicit)
        name = next((name for name, pattern in _PLAIN_SCALARS.items() if pattern.fullmatch(value)), "str")
        return Tag(suffix=_TAG_PREFIX + name)


class _Scanner(RoundTripScanner):
    def scan_to_next_token(self) -> Any:
        """YAML allows a tab between tokens, though not as indentation. ruamel.yaml refuses both."""
        reader = self.reader
        while (comment := super().scan_to_next_token()) is None and reader.peek() == "\t":
            if _INDENTED_WITH_A_TAB.match(reader.buffer, reader.pointer - reader.column):
                break
            reader.forward()
        return comment


def dsh_yaml() -> YAML:
    """A reader and writer that keeps comments and styles."""
    yaml = YAML()
    yaml.Resolver, yaml.Scanner = _Resolver, _Scanner
    yaml.preserve_quotes = True
    yaml.width = 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def plain(node: Any) -> Any:
    """A YAML node as built-in types, without its comments and styles."""
    match node:
        case TaggedScalar():
            return Expression(node.value) if str(node.tag) == f"{_TAG_PREFIX}js" else str(node.value)
        case dict():
            return {plain(key): plain(value) for key, value in node.items()}
        case list():
            return [plain(item) for item in node]
        case bool() | ScalarBoolean():
            return bool(node)
    return next((kind(node) for kind in (int, float, str) if isinstance(node, kind)), node)
