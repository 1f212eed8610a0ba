"""What a call was about: its command, its path, and the files that it named or changed."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

from dsh_ebb.domain.base.text import one_line
from dsh_ebb.domain.conversation.paths import resolve

MAX_ARGUMENT = 80
_PATH_KEYS = ("file_path", "path", "filePath", "filename")
_COMMAND_KEYS = ("command", "cmd")
_FOLDER_KEYS = ("workdir", "cwd")
_ACTION_KEYS = (*_COMMAND_KEYS, "pattern", "url", "query", "queries", "ref")
_PREAMBLE = re.compile(
    r"(?:\s*+#[^\n]*+\n(?=\s*+\S))*+"  # Comment lines.
    r"""(?:\s*cd\s+(?P<folder>"[^"\n]*"|'[^'\n]*'|[^\s;&]+)(?:\s*+(?:&&|;)|[^\S\n]*+\n)\s*+(?=\S))?"""
)

_WRITERS = frozenset({"write", "edit", "multi_edit", "multiedit", "str_replace_editor"})
_LONGEST_COMMAND = 2000
_FILE_WORD = re.compile(r"""[^\s"'<>|;&()]++""")
_SHELL_WORD = re.compile(r""""[^"\n]*+"|'[^'\n]*+'|[^\s"'<>|;&()]++""")
_SHELL_WRITE = re.compile(
    rf">>?[ \t]*+({_SHELL_WORD.pattern})"
    rf"|(?<![\w.-])(?:tee|rm|mv|sed(?: -\w+)* -[a-zA-Z]*i\S*) ((?:{_SHELL_WORD.pattern}|[ \t])*+)"
)
_HERE_DOCUMENT = re.compile(r"""(<<-? ?["']?(\w+).*+)\n(?s:.*?)(?:^\s*\2$|\Z)""", re.MULTILINE)


class Subject(NamedTuple):
    """Only first lines are shown, since later ones may be a here-document, which is file content."""

    tool: str
    action: str
    """A command, pattern, URL, query or ref."""
    path: str
    command: str
    """Of a shell tool: all its lines."""
    folders: tuple[str, str]
    """The folder that the call named, and the one that its command began by changing to."""

    @classmethod
    def of(cls, tool: str, arguments: dict[str, Any]) -> Self:
        action, path = _first_text(arguments, _ACTION_KEYS), _first_text(arguments, _PATH_KEYS)
        preamble = _PREAMBLE.match(action)
        start, folder = (preamble.end(), preamble["folder"] or "") if preamble else (0, "")
        is_command = not path and any(key in arguments for key in _COMMAND_KEYS)
        command = action[start : start + _LONGEST_COMMAND] if is_command else ""
        folders = (_first_text(arguments, _FOLDER_KEYS), folder.strip("\"'"))
        return cls(tool, _first_line(action[start:]), _first_line(path), command, folders)

    @property
    def script(self) -> str:
        """The command without its here-documents."""
        return _HERE_DOCUMENT.sub(r"\1", self.command)

    def describe(self, path: str | None = None) -> str:
        """The tool and its main argument. `path` is a shorter way to write the path."""
        action, path = one_line(self.action, MAX_ARGUMENT), self.path if path is None else path
        room = MAX_ARGUMENT - len(action) - bool(action)
        if len(path) > room:
            # The end of a path says the most.
            path = "…" + path[1 - room :] if room > 20 else ""
        argument = one_line(f"{action} {path}", MAX_ARGUMENT) if path else action
        return f"{one_line(self.tool, MAX_ARGUMENT)} {argument}".rstrip()

    @property
    def is_file_write(self) -> bool:
        return self.tool.lower() in _WRITERS and self.action != "view"

    def files_named(self, workspace: str) -> list[str]:
        if self.command:
            words = _FILE_WORD.findall(self.script)
            return self._files((word for word in words if "." in word.strip(".") or "/" in word), workspace)
        return [resolve(self.path, workspace)] if self.path else []

    def files_written(self, workspace: str) -> list[str]:
        """Of a shell command, we see only redirections, `tee`, `sed -i`, `rm` and `mv`."""
        if self.command:
            targets = " ".join(map("".join, _SHELL_WRITE.findall(self.script)))
            return self._files((word.strip("\"'") for word in _SHELL_WORD.findall(targets)), workspace)
        return self.files_named(workspace) if self.is_file_write else []

    def _files(self, words: Iterable[str], workspace: str) -> list[str]:
        folder = resolve(self.folders[1], resolve(self.folders[0], workspace))
        return [resolve(word, folder) for word in words if word and not word.startswith(("-", "/dev/"))]


def _first_text(arguments: dict[str, Any], keys: tuple[str, ...]) -> str:
    for key in keys:
        if key in arguments:
            match arguments[key]:
                case str(value) | [str(value), *_]:
                    return value
    return ""


def _first_line(text: str) -> str:
    return text.lstrip().partition("\n")[0]
