"""A DSH profile: its package manifest, its layers of patches, and the plugin rows that they add up to."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.settings.config import Config, Expression
from dsh_ebb.infra.dsh.bundle import PACKAGE
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.infra.dsh.profile.errors import FileFault, NoSuchProfileError, ProfileFileError
from dsh_ebb.infra.dsh.profile.patch import PatchFile
from dsh_ebb.infra.dsh.profile.yaml import plain

MINIMAL_BUNDLE = "@deepseek-ai/dsh-sdk-minimal"
_BASE_BUNDLE = "@deepseek-ai/dsh-base"
_SHIPPED_PROFILES = {
    "web": [_BASE_BUNDLE, "@deepseek-ai/dsh-web-app"],
    "sdk": [_BASE_BUNDLE, "@deepseek-ai/dsh-sdk-app"],
    "sdk-minimal": [MINIMAL_BUNDLE],
    "headless": [_BASE_BUNDLE, "@deepseek-ai/dsh-headless"],
    "acp": [_BASE_BUNDLE, "@deepseek-ai/dsh-acp-app"],
}
# DSH writes this only along with a new manifest, and `dsh plugin` depends on it.
_PNPM_WORKSPACE = b"packages:\n  - .\n\nnodeLinker: hoisted\nautoInstallPeers: false\n"
_PATCH_FILE = "cordis.patch.yml"


@dataclass
class Row:
    """A plugin entry with every later patch applied."""

    id: str | None
    name: str
    options: Json
    bundle: str | None
    """The bundle that inserted it, if one did."""
    inserted_in: Path
    base: Path
    """The profile's folder, from which a package name is looked up."""
    last_mention: tuple[PatchFile, Json]
    """The entry or patch that has the last word on it, and the file that holds that."""

    @property
    def folder(self) -> Path | None:
        """The folder of the row's package. The row may give a package name, a path or a file URL."""
        module = url2pathname(urlsplit(self.name).path) if self.name.startswith("file:") else self.name
        if not module.startswith(".") and not Path(module).is_absolute():
            parts = module.split("/")[: 2 if module.startswith("@") else 1]
            candidates = [self.base.joinpath("node_modules", *parts)]
        else:
            path = (self.inserted_in.parent / module).resolve()
            candidates = [path, *path.parents]
        return next((folder for folder in candidates if (folder / "package.json").is_file()), None)

    @property
    def package(self) -> str:
        return str(read_json(self.folder / "package.json").get("name")) if self.folder else self.name

    @property
    def enabled(self) -> bool:
        disabled = plain(self.options.get("disabled"))
        return isinstance(disabled, Expression) or not disabled

    @property
    def config(self) -> Any:
        config = self.options.get("config")
        return {} if config is None else config


class Profile:
    """Changes stay in memory; `render` gives the files. A missing profile reads as a new one."""

    def __init__(self, home: Home, name: str) -> None:
        self.name = name
        self.folder = home.profile_folder(name)
        self.manifest_path = self.folder / "package.json"
        self.exists = self.manifest_path.exists()
        self._manifest = read_json(self.manifest_path) if self.exists else self._new_manifest()
        self.dependencies: dict[str, str] = self._member(dict, "dependencies")
        self.bundles: list[str] = self._member(list, "dsh", "profile", "bundles")
        self.patch_file = PatchFile(self.folder / _PATCH_FILE)
        self.home_patch_file = PatchFile(home.path / _PATCH_FILE)

    def package_folder(self, package: str) -> Path:
        return self.folder / "node_modules" / package

    def rows(self) -> list[Row]:
        """The rows of added bundles and of the user's patches. DSH's own bundles are not on disk to read."""
        rows: list[Row] = []
        for bundle, file in self._layers():
            for patch in file.patches:
                if patch.get("insert"):
                    rows += self._inserted(patch["insert"], bundle, file)
                    continue
                target = next((row for row in reversed(rows) if row.id and row.id == patch.get("id")), None)
                if target and _may_patch(patch, target.name):
                    target.options |= patch
                    target.last_mention = (file, patch)
        return rows

    def own_config(self) -> Any:
        """dsh-ebb's config as YAML nodes. It is read even if only a `--patch` file inserts our row."""
        name, config = PACKAGE, None
        for _, file in self._layers():
            for patch in file.patches:
                for entry in patch.get("insert") or [patch]:
                    if entry.get("id") == PACKAGE and (entry is not patch or _may_patch(patch, name)):
                        name, config = entry.get("name") or name, entry.get("config", config)
        return {} if config is None else config

    def config(self) -> Config:
        return Config.parse(plain(self.own_config()))

    @property
    def is_switched_off(self) -> bool:
        """The switch on the Plugins page takes a package off the list of bundles and leaves it installed."""
        is_installed = PACKAGE in self.dependencies and self.package_folder(PACKAGE).is_dir()
        return is_installed and PACKAGE not in self.bundles

    def render(self) -> dict[Path, bytes]:
        """The files to write, in order. The manifest goes last, as it is what makes DSH load a bundle."""
        files = (self.patch_file, self.home_patch_file)
        contents = {file.path: file.render() for file in files if file.changed}
        if not self.exists:
            contents.setdefault(self.patch_file.path, self.patch_file.render())
            workspace = self.folder / "pnpm-workspace.yaml"
            contents[workspace] = workspace.read_bytes() if workspace.exists() else _PNPM_WORKSPACE
        contents[self.manifest_path] = (
            f"{json.dumps(self._manifest, indent=2, ensure_ascii=False)}\n".encode()
        )
        return contents

    def _layers(self) -> Iterator[tuple[str | None, PatchFile]]:
        for bundle in self.bundles:
            folder = self.package_folder(bundle)
            try:
                names = read_json(folder / "package.json")["dsh"]["bundle"]["patch"]
                files = [PatchFile(folder / name) for name in ([names] if isinstance(names, str) else names)]
            except OSError, ProfileFileError, KeyError, TypeError:
                continue  # The bundle is built into DSH, or is broken and DSH skips it too.
            yield from ((bundle, file) for file in files)
        yield None, self.patch_file
        yield None, self.home_patch_file

    def _inserted(self, entries: list[Json], bundle: str | None, file: PatchFile) -> Iterator[Row]:
        for entry in entries:
            name = str(entry.get("name", ""))
            row = Row(entry.get("id"), name, dict(entry), bundle, file.path, self.folder, (file, entry))
            yield row
            if entry.get("group") and isinstance(row.config, list) and row.enabled:
                yield from self._inserted(row.config, bundle, file)

    def _new_manifest(self) -> Json:
        if self.name not in _SHIPPED_PROFILES:
            raise NoSuchProfileError(self.folder, list(_SHIPPED_PROFILES))
        return {
            "name": f"dsh-profile-{self.name}",
            "private": True,
            "dependencies": {},
            "dsh": {"profile": {"bundles": list(_SHIPPED_PROFILES[self.name])}},
        }

    def _member(self, kind: type, *keys: str) -> Any:
        member: Any = self._manifest
        for key in keys:
            expected = kind if key == keys[-1] else dict
            member = member.setdefault(key, expected())
            if not isinstance(member, expected):
                raise ProfileFileError(self.manifest_path, FileFault.WRONG_TYPE, key)
        return member


def _may_patch(patch: Json, row_name: str) -> bool:
    """DSH skips a patch that names another module than its row does."""
    return (patch.get("name") or row_name) == row_name


def read_json(path: Path) -> Json:
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise ProfileFileError(path, FileFault.NOT_JSON, error) from error
    if not isinstance(content, dict):
        raise ProfileFileError(path, FileFault.NOT_AN_OBJECT)
    return content
