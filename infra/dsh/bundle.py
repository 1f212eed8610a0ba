"""The shim as files on disk: a copy that DSH can load, and the record of which Python runs the engine."""

import json
import shutil
from pathlib import Path
from uuid import uuid4

PACKAGE = "dsh-ebb"
"""The bundle's package name, and the id of its row."""
ENGINE_RECORD = "engine.json"
ENGINE_ARGUMENTS = ("-I", "-m", "dsh_ebb.engine")
"""What follows the interpreter on the engine's command line. The shim has them from the manifest."""
SHIM_FOLDER = Path(__file__).parents[2] / "shim"
_HOST_SUFFIXES = (".mjs", ".js", ".css", ".json", ".yml", ".svg")


def engine_command(python: Path | str) -> list[str]:
    return [str(python), *ENGINE_ARGUMENTS]


def shim_files() -> dict[str, bytes]:
    """The content of each file that DSH needs, by its relative path."""
    files = sorted(file for file in SHIM_FOLDER.rglob("*") if file.suffix in _HOST_SUFFIXES)
    return {file.relative_to(SHIM_FOLDER).as_posix(): file.read_bytes() for file in files}


def bundle_files(python: Path) -> dict[str, bytes]:
    """The files of a copy whose engine runs on `python`."""
    return shim_files() | {ENGINE_RECORD: json.dumps({"python": str(python)}).encode()}


def shim_in(package: Path) -> Path:
    """The repository is a bundle too, with the shim inside it."""
    return inner if (inner := package / "app" / "shim").is_dir() else package


def can_build_its_engine(package: Path) -> bool:
    return shim_in(package) != package or any(package.glob("*.whl"))


def write_files(folder: Path, contents: dict[str, bytes]) -> None:
    for name, content in contents.items():
        write_atomically(folder / name, content)


def replace_folder(folder: Path, contents: dict[str, bytes]) -> None:
    """Make `folder` a real folder that holds exactly these files."""
    if _is_link(folder):
        folder.unlink()
    write_files(folder, contents)
    for file in list(folder.rglob("*")):
        if file.is_file() and file.relative_to(folder).as_posix() not in contents:
            file.unlink()


def remove_folder(folder: Path) -> None:
    if _is_link(folder):
        folder.unlink()
    elif folder.exists():
        shutil.rmtree(folder)


def write_atomically(path: Path, content: bytes) -> None:
    """A reader sees the old content or the new. A link and the file's permissions are kept."""
    path = path.resolve()
    exists = path.exists()
    if exists and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid4().hex}")
    try:
        draft.touch()
        if exists:
            shutil.copymode(path, draft)
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _is_link(folder: Path) -> bool:
    """pnpm may have linked the user's own clone here."""
    return folder.is_symlink() or folder.is_junction()
