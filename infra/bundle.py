"""The shim as files on disk: a copy that DSH can load, and the record of which Python runs the engine."""

import json
from importlib.resources import files
from pathlib import Path
from uuid import uuid4

PACKAGE = "dsh-ebb"
"""The bundle's package name, and the id of its row."""
ENGINE_RECORD = "engine.json"
_HOST_SUFFIXES = (".mjs", ".js", ".json", ".yml")


def bundle_files(python: Path) -> dict[str, bytes]:
    """The content of each file of a copy whose engine runs on `python`."""
    shim = sorted((files("dsh_ebb") / "shim").iterdir(), key=lambda file: file.name)
    contents = {file.name: file.read_bytes() for file in shim if file.name.endswith(_HOST_SUFFIXES)}
    return contents | {ENGINE_RECORD: json.dumps({"python": str(python)}).encode()}


def write_files(folder: Path, contents: dict[str, bytes]) -> None:
    for name, content in contents.items():
        write_atomically(folder / name, content)


def write_atomically(path: Path, content: bytes) -> None:
    """A reader sees the old content or the new. A file that is already right is not touched."""
    if path.exists() and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid4().hex}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
