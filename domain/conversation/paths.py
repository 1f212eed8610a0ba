"""File paths as tools name them. They may come from any system, so this works on their text alone."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable

_ABSOLUTE = re.compile(r"/|~|[A-Za-z]:/")


def resolve(path: str, folder: str) -> str:
    """One spelling for each file, so that two paths can be compared."""
    path, folder = path.replace("\\", "/"), folder.replace("\\", "/")
    path = posixpath.normpath(path if is_absolute(path) else posixpath.join(folder, path))
    return path[0].upper() + path[1:] if path[1:3] == ":/" else path  # A drive's letter comes in either case.


def is_absolute(path: str) -> bool:
    return bool(_ABSOLUTE.match(path.replace("\\", "/")))


def relative_to(folder: str, path: str) -> str:
    """The path as it was, unless it is inside the folder."""
    folder = folder.rstrip("/\\")
    is_inside = folder and path.startswith((f"{folder}/", f"{folder}\\"))
    return (is_inside and path[len(folder) + 1 :]) or path


def folder_worth_naming(paths: Iterable[str], name_length: int) -> str:
    """The folder that would save the most characters if it were stated once and then given a name."""
    uses = Counter(path[: slash.start()] for path in paths for slash in re.finditer(r"[/\\]", path))

    def saving(folder: str) -> int:
        return uses[folder] * (len(folder) - name_length) - len(folder) - 2 * name_length

    best = max(uses, key=saving, default="")
    return best if saving(best) > 0 else ""
