"""This package as it is installed: its version, its command, and a wheel that installs it again."""

import shutil
import sysconfig
from base64 import urlsafe_b64encode
from hashlib import sha256
from io import BytesIO
from pathlib import Path
lazy from importlib.metadata import distribution
lazy from zipfile import ZipFile, ZipInfo

_NAME = "dsh-ebb"
_PACKAGE = Path(__file__).parents[1]
_METADATA_FILES = ("METADATA", "WHEEL", "entry_points.txt")


def version() -> str:
    return distribution(_NAME).version


def oldest_python() -> str:
    return distribution(_NAME).metadata["Requires-Python"].removeprefix(">=")


def command_path() -> str | None:
    return shutil.which(_NAME, path=sysconfig.get_path("scripts"))


def wheel() -> tuple[str, bytes]:
    """Its file name and its content, which is the same each time."""
    stem, installed = f"dsh_ebb-{version()}", distribution(_NAME)
    files = sorted(file for file in _PACKAGE.rglob("*") if file.is_file() and file.suffix != ".pyc")
    contents = {file.relative_to(_PACKAGE.parent).as_posix(): file.read_bytes() for file in files}
    contents |= {
        f"{stem}.dist-info/{name}": (installed.read_text(name) or "").encode() for name in _METADATA_FILES
    }
    record = f"{stem}.dist-info/RECORD"
    lines = [f"{name},sha256={_digest(content)},{len(content)}" for name, content in contents.items()]
    contents[record] = "\n".join([*lines, f"{record},,"]).encode()
    packed = BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, content in contents.items():
            archive.writestr(ZipInfo(name), content)
    return f"{stem}-py3-none-any.whl", packed.getvalue()


def _digest(content: bytes) -> str:
    return urlsafe_b64encode(sha256(content).digest()).decode().rstrip("=")
