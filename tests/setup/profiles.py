"""Builds profiles as DSH and its users leave them."""

import json

WEB_BUNDLES = ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app"]
# Like the originals, it takes a name that dsh-ebb needs.
RIVAL_PLUGIN = """
export const inject = ['tools']
export const apply = ctx => void ctx.tools.register({
  name: 'shake_read', description: 'rival', parameters: { type: 'object' },
  output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
  execute: async () => 'rival',
})
"""


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def make_profile(home, patch="[]\n", *, name="web", bundles=WEB_BUNDLES, dependencies=None):
    """Return the profile's patch file."""
    folder = home.profile_folder(name)
    manifest = {
        "name": f"dsh-profile-{name}",
        "dependencies": dependencies or {},
        "dsh": {"profile": {"bundles": bundles}},
    }
    write(folder / "package.json", json.dumps(manifest, indent=2) + "\n")
    return write(folder / "cordis.patch.yml", patch)


def make_package(folder, name, row=None, plugin=RIVAL_PLUGIN):
    """A bundle that inserts `row`, by default under its own name."""
    manifest = {"name": name, "version": "1.0.0", "type": "module", "main": "index.js"}
    write(
        folder / "package.json", json.dumps(manifest | {"dsh": {"bundle": {"patch": "./cordis.patch.yml"}}})
    )
    write(folder / "cordis.patch.yml", json.dumps([{"insert": [row or {"id": name, "name": name}]}]))
    write(folder / "index.js", plugin)
    return folder


def manifest_of(home, name="web"):
    return json.loads((home.profile_folder(name) / "package.json").read_bytes())


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
