"""Says what is wrong or doubtful in a config, one line for each finding."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import assert_never

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.base.text import one_line
from dsh_ebb.domain.settings import MAX_SAFE_INTEGER, Unit, setting_schemas
from dsh_ebb.domain.settings.config import Fault, Finding, Note
from dsh_ebb.domain.settings.keys import ROOT
from dsh_ebb.views.language import Language

_LONGEST_NAME = 80


def finding_lines(findings: Iterable[Finding], language: Language = Language.EN) -> list[str]:
    return [finding_line(finding, language) for finding in findings]


def finding_line(finding: Finding, language: Language = Language.EN) -> str:
    """It starts with the key as it was written, which is what the reader will look for."""
    kind, key = finding.kind, one_line(".".join(finding.entry.path), _LONGEST_NAME) or ROOT
    said = _fault(kind, finding, language) if isinstance(kind, Fault) else _note(kind, finding, language)
    return f"{key}: {said}"


def setting_meant(unknown_key: str) -> str | None:
    guesses = get_close_matches(unknown_key[:_LONGEST_NAME], setting_schemas(), n=1)
    return next(iter(guesses), None)


def allowed_values(schema: Json, language: Language) -> str:
    say = language.pick
    if "enum" in schema:
        return say("one of {}", "以下之一：{}").format(
            ", ".join(str(choice).lower() for choice in schema["enum"])
        )
    if schema["type"] == "object":
        example = '{"my-model": {"auto": "lean"}}'
        return say(f"settings by model name, such as {example}", f"按模型名给出的设置，例如 {example}")
    if schema["type"] == "boolean":
        return say("true or false", "true 或 false")
    if schema["type"] == "array":
        return say("a list of names", "名称列表")
    kind = say("an integer", "整数") if schema["type"] == "integer" else say("a number", "数字")
    least, most = schema["minimum"], schema.get("maximum", MAX_SAFE_INTEGER)
    if most == MAX_SAFE_INTEGER:
        return say(f"{kind}, {least} or more", f"不小于 {least} 的{kind}")
    bounds = say(f"{kind} from {least} to {most}", f"{least} 到 {most} 之间的{kind}")
    if schema.get("unit") not in (Unit.SHARE, Unit.PERCENT):
        return bounds
    example = schema["default"]
    percent = example * 100 if schema["unit"] == Unit.SHARE else example
    return bounds + say(f" ({example} means {percent:g}%)", f"（{example} 表示 {percent:g}%）")


def _fault(kind: Fault, finding: Finding, language: Language) -> str:
    say, name = language.pick, finding.entry.name
    match kind:
        case Fault.UNKNOWN_KEY:
            guess = setting_meant(name)
            hint = say(f"; did you mean {guess}?", f"，是否想写 {guess}？") if guess else ""
            return say("no such setting", "没有这个设置") + hint
        case Fault.NOT_A_GROUP:
            return say(
                "must be a group of settings, each written as `name: value`",
                "必须是一组设置，每项写成 `名称: 值`",
            )
        case Fault.NOT_ALLOWED:
            schema, typed = setting_schemas()[name], finding.entry.typed
            rule = say("must be ", "必须是 ") + allowed_values(schema, language)
            if schema["type"] == "integer" and isinstance(typed, float) and 1 < typed < 1000 and typed % 1:
                # YAML has turned an unquoted `1.500` into 1.5.
                return rule + say("; did you mean {:.0f}?", "，是否想写 {:.0f}？").format(typed * 1000)
            return rule
        case Fault.AMBIGUOUS:
            return say("did you mean {} or {}?", "是想写 {} 还是 {}？").format(*finding.values)
        case Fault.NOT_BY_MODEL:
            return say("cannot differ by model", "不能按模型分别设置")
        case Fault.SET_TWICE:
            return say("is set twice, to different values; keep one", "设置了两次且取值不同，请只保留一处")
        case _:
            assert_never(kind)


def _note(kind: Note, finding: Finding, language: Language) -> str:
    say, values = language.pick, finding.values
    match kind:
        case Note.UNEVALUATED:
            return say("only DSH can evaluate !!js", "只有 DSH 能计算 !!js 的值")
        case Note.FEW_TOKENS:
            return say(
                "read as {} tokens, which is very few; if you meant {}, write it without a dot",
                "已识别为 {} 个 token，这个值很小；如果想写 {}，请不要加小数点",
            ).format(*values)
        case Note.SMALL_PERCENTAGE:
            return say(
                "read as {0:g}%; if you meant {1:g}%, write {1:g}",
                "已识别为 {0:g}%；如果想写 {1:g}%，请填 {1:g}",
            ).format(*values)
        case Note.PAGE_CAPPED:
            return say("readMaxLimit lowers it to {}", "受 readMaxLimit 限制，实际为 {}").format(*values)
        case Note.UNKNOWN_TOOLS:
            names = one_line(", ".join(values), _LONGEST_NAME)
            return say(f"no open session has a tool called {names}", f"已打开的会话中没有名为 {names} 的工具")
        case _:
            assert_never(kind)
