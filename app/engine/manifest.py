"""Builds `manifest.json`, all that the shim registers or says. Run as a module to print it."""

import json

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.settings import setting_schemas
from dsh_ebb.engine.arguments import TOOLS, Tool
from dsh_ebb.engine.protocol import LOUD_TEXTS, LOUD_TYPES, PROTOCOL_VERSION, QUIET_OPS
from dsh_ebb.infra import distribution
from dsh_ebb.infra.dsh.bundle import ENGINE_ARGUMENTS
from dsh_ebb.infra.dsh.from_rows import READ_TYPES
from dsh_ebb.infra.dsh.originals.profile import ORIGINALS
from dsh_ebb.infra.dsh.rows import NOTICE_ID_PREFIX, RECORD_PREFIX, Usage
from dsh_ebb.views.card import build_card
from dsh_ebb.views.chat import WORDS as CHAT_WORDS
from dsh_ebb.views.config_faults import allowed_values
from dsh_ebb.views.language import Language
from dsh_ebb.views.notices import PROMPT
from dsh_ebb.views.shim import COMMANDS, PHRASES, STANDBY_COMMANDS
from dsh_ebb.views.tab.words import WORDS as TAB_WORDS

# DSH passes a schema on as it is, and providers refuse keywords beyond a small set.
_SCHEMA_KEYWORDS = ("type", "description", "required")


def _tool_schema(tool: type[Tool]) -> Json:
    schema = tool.model_json_schema()
    description = " ".join(schema.pop("description").split())
    return {"description": description, "parameters": _plain(schema, schema.get("$defs", {}))}


def _plain(schema: Json, definitions: Json) -> Json:
    """Inline references, unwrap optionals and drop every other keyword."""
    schema = schema.get("anyOf", [{}])[0] | schema
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    plain = {key: schema[key] for key in _SCHEMA_KEYWORDS if key in schema}
    if "properties" in schema:
        plain["properties"] = {
            name: _plain(field, definitions) for name, field in schema["properties"].items()
        }
    return plain


def _setting(name: str, schema: Json) -> Json:
    return {
        "name": name,
        **{key: schema[key] for key in ("type", "default", "enum") if key in schema},
        "description": {"en": schema["description"], "zh": schema["descriptionZh"]},
        "allowed": {language: allowed_values(schema, language) for language in Language},
    }


def build_manifest() -> Json:
    return {
        "version": distribution.version(),
        "protocol": PROTOCOL_VERSION,
        "python": distribution.oldest_python(),
        "originals": list(ORIGINALS),
        "engineArguments": list(ENGINE_ARGUMENTS),
        "eventTypes": [*READ_TYPES, RECORD_PREFIX],
        "loudTypes": list(LOUD_TYPES),
        "loudTexts": list(LOUD_TEXTS),
        "quietOps": list(QUIET_OPS),
        "recordPrefix": RECORD_PREFIX,
        "statusIdPrefix": NOTICE_ID_PREFIX,
        "usageFields": list(Usage.__annotations__),
        "commands": COMMANDS,
        "standbyCommands": STANDBY_COMMANDS,
        "tools": [
            {"name": name, "readOnly": tool.read_only, **_tool_schema(tool)} for name, tool in TOOLS.items()
        ],
        "prompt": PROMPT,
        "phrases": PHRASES,
        "settings": [_setting(name, schema) for name, schema in setting_schemas().items()],
        "card": build_card(),
        "chat": CHAT_WORDS,
        "tab": TAB_WORDS,
    }


if __name__ == "__main__":
    print(json.dumps(build_manifest(), indent=2, ensure_ascii=False))
