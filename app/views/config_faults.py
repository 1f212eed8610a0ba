"""Says what is wrong with a config, one line for each fault."""

from difflib import get_close_matches
from functools import cache

from pydantic import ValidationError
from pydantic.alias_generators import to_camel

from dsh_ebb.domain.model import Json
from dsh_ebb.domain.settings import MAX_SAFE_INTEGER, Settings
from dsh_ebb.domain.text import one_line
from dsh_ebb.views.language import Language


@cache
def setting_schemas() -> dict[str, Json]:
    """The JSON schema of each setting, by its dotted name."""
    schema = Settings.model_json_schema()
    flat: dict[str, Json] = {}
    for name, field in schema["properties"].items():
        if "$ref" in field:
            group = schema["$defs"][field["$ref"].rpartition("/")[2]]
            flat |= {f"{name}.{key}": member for key, member in group["properties"].items()}
        else:
            flat[name] = field
    return flat


def config_faults(error: ValidationError, language: Language = Language.EN) -> list[str]:
    faults = {}
    for fault in error.errors():
        name = one_line(".".join(part for part in fault["loc"] if isinstance(part, str)), 80) or "config"
        if fault["type"] == "value_error":
            name = to_camel(name)  # pydantic gives the Python name of a field that took its default.
        faults[name] = f"{name}: {_rule(name, fault['type'], language)}"
    return list(faults.values())


def allowed_values(schema: Json, language: Language) -> str:
    say = language.pick
    if "enum" in schema:
        return say("one of {}", "以下之一：{}").format(", ".join(schema["enum"]))
    if schema["type"] == "boolean":
        return say("true or false", "true 或 false")
    if schema["type"] == "array":
        return say("a list of names", "名称列表")
    kind = say("an integer", "整数") if schema["type"] == "integer" else say("a number", "数字")
    least, most = schema["minimum"], schema.get("maximum", MAX_SAFE_INTEGER)
    if most == MAX_SAFE_INTEGER:
        return say(f"{kind}, {least} or more", f"不小于 {least} 的{kind}")
    return say(f"{kind} from {least} to {most}", f"{least} 到 {most} 之间的{kind}")


def _rule(name: str, fault_type: str, language: Language) -> str:
    say, schemas = language.pick, setting_schemas()
    if fault_type in ("extra_forbidden", "invalid_key"):
        guesses = get_close_matches(name, schemas, n=1)
        hint = "".join(say(f"; did you mean {guess}?", f"，是否想写 {guess}？") for guess in guesses)
        return say("no such setting", "没有这个设置") + hint
    if fault_type == "value_error":
        return say("must not exceed readMaxLimit", "不得超过 readMaxLimit")
    if name not in schemas:
        return say("must be a group of settings", "必须是一组设置")
    return say("must be ", "必须是 ") + allowed_values(schemas[name], language)
