import json
from importlib.resources import files
from pathlib import Path

from dsh_ebb.engine.manifest import build_manifest

HOST_KEYWORDS = {"type", "properties", "required", "description"}


def test_the_shipped_manifest_is_current():
    """Regenerate it with `python -m dsh_ebb.engine.manifest > app/shim/manifest.json`."""
    assert json.loads((files("dsh_ebb") / "shim" / "manifest.json").read_bytes()) == build_manifest()


def test_tool_schemas_use_only_keywords_that_providers_accept():
    schemas = [tool["parameters"] for tool in build_manifest()["tools"]]
    while schemas:
        schema = schemas.pop()
        assert set(schema) <= HOST_KEYWORDS
        assert isinstance(schema.get("required", []), list)
        schemas += schema.get("properties", {}).values()


def test_the_repository_and_the_shim_are_one_bundle():
    root = Path(__file__).parents[2]
    outer, inner = ((root / name).read_text() for name in ("package.json", "app/shim/package.json"))
    outer, inner = json.loads(outer.replace("./app/shim/", "./")), json.loads(inner)
    assert outer | {"files": None} == inner | {"files": None}
    assert outer["version"] == build_manifest()["version"]
    assert "scripts" not in outer
