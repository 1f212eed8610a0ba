"""Builds `manifest.json`, all that the shim registers or says. Run as a module to print it."""

import json

from dsh_ebb.domain.inbox import STATUS_ID_PREFIX
from dsh_ebb.domain.log.events import EVENT_TYPES, RECORD_PREFIX, Usage
from dsh_ebb.domain.model import Json
from dsh_ebb.domain.quiet import LOUD_TYPES
from dsh_ebb.domain.settings import setting_schemas
from dsh_ebb.domain.shake.copies import PLACEHOLDER_START
from dsh_ebb.engine.protocol import PROTOCOL_VERSION, QUIET_OPS
from dsh_ebb.engine.tool_specs import PROMPT, TOOLS, tool_schema
from dsh_ebb.shim.card import build_card
from dsh_ebb.views.config_faults import allowed_values
from dsh_ebb.views.language import Language

COMMANDS = [
    {
        "name": "shake",
        "description": {
            "en": "Free context without a model call; the model can read it all back",
            "zh": "不调用模型，释放上下文；移除的内容都可回读",
        },
        "hint": "[deep] [preview] | cancel | status",
    },
    {
        "name": "context-status",
        "description": {
            "en": "Show context usage, tiers and what can be compressed",
            "zh": "查看上下文占用、分层和可压缩的范围",
        },
    },
]

# What the shim must be able to say while the engine cannot answer.
PHRASES = {
    "engineDown": {
        "en": "dsh-ebb's engine is not available: {cause}. The chat is unaffected. "
        "Run `dsh-ebb doctor`, or run `dsh-ebb install` again and restart DSH.",
        "zh": "dsh-ebb 引擎不可用：{cause}。对话不受影响。"
        "请运行 `dsh-ebb doctor`，或重新运行 `dsh-ebb install` 后重启 DSH。",
    },
    "closing": {
        "en": "This session is closing. Open it again and repeat the command.",
        "zh": "此会话正在关闭。请重新打开后再执行该命令。",
    },
    "unsaved": {
        "en": "DSH could not save this session: {cause}. Check the disk and the session folder's "
        "permissions, then try again. Model requests wait until a save succeeds; your prompts are kept.",
        "zh": "DSH 无法保存会话：{cause}。请检查磁盘空间和会话目录的权限后重试。"
        "保存成功前不会请求模型，你的消息会保留。",
    },
}


def _setting(name: str, schema: Json) -> Json:
    return {
        "name": name,
        **{key: schema[key] for key in ("type", "default", "enum") if key in schema},
        "description": {"en": schema["description"], "zh": schema["descriptionZh"]},
        "allowed": {language: allowed_values(schema, language) for language in Language},
    }


def build_manifest() -> Json:
    return {
        "protocol": PROTOCOL_VERSION,
        "eventTypes": [*EVENT_TYPES, RECORD_PREFIX],
        "loudTypes": list(LOUD_TYPES),
        "loudText": PLACEHOLDER_START,
        "quietOps": list(QUIET_OPS),
        "statusIdPrefix": STATUS_ID_PREFIX,
        "usageFields": list(Usage().to_json()),
        "commands": COMMANDS,
        "tools": [
            {"name": name, "readOnly": tool.read_only, **tool_schema(tool)} for name, tool in TOOLS.items()
        ],
        "prompt": PROMPT,
        "phrases": PHRASES,
        "settings": [_setting(name, schema) for name, schema in setting_schemas().items()],
        "card": build_card(),
    }


if __name__ == "__main__":
    print(json.dumps(build_manifest(), indent=2, ensure_ascii=False))
