"""Loads the plugin into DSH's Python SDK without touching a profile."""

import json
import sys
from hashlib import sha256
from pathlib import Path

from platformdirs import user_cache_path

from dsh_ebb.infra.dsh.bundle import PACKAGE, bundle_files, write_atomically, write_files


def sdk_patch(
    config: object = None,
    *,
    wake: bool = False,
    python: str | Path | None = None,
    folder: str | Path | None = None,
) -> str:
    """Return the path of a patch file for `DeepSeekHarness(patches=(sdk_patch(),))`.

    `config` holds the settings under their DSH names; the engine checks it, as it does a profile's.
    `wake` lets a reminder start a turn of its own, whose reply then becomes `final_response`.
    `python` runs the engine, and is this interpreter by default.
    The patch and a copy of the shim go into `folder`, or else into the user's cache.
    """
    # Not `resolve`: a virtual environment's interpreter is a link to one that lacks its packages.
    shim = bundle_files(Path(python or sys.executable).absolute())
    stage = Path(folder or user_cache_path(PACKAGE, appauthor=False) / f"shim-{_key(shim)}").absolute()
    write_files(stage, shim)

    entry = stage / ("plugin.mjs" if wake else "script.mjs")
    row = {"id": PACKAGE, "name": str(entry), "config": {} if config is None else config}
    patch = stage / f"patch-{_key(row)}.json"
    write_atomically(patch, json.dumps([{"insert": [row]}], ensure_ascii=False).encode())
    return str(patch)


def _key(content: object) -> str:
    """Names a file by its content, so that callers who share it write the same bytes."""
    return sha256(repr(content).encode()).hexdigest()[:16]
