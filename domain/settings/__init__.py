"""Every setting, once: its default, its bounds and its description in both languages."""

from enum import StrEnum
from fnmatch import fnmatchcase
from functools import cache
from typing import Any, Literal

from pydantic import ConfigDict, Field, ValidationInfo, field_validator, model_validator
from pydantic.alias_generators import to_camel

from dsh_ebb.domain.base.frozen import Frozen, Json

MAX_SAFE_INTEGER = 2**53 - 1
MAX_PAGE = 40_000


class Unit(StrEnum):
    TOKENS = "tokens"
    SHARE = "share"
    """1 is the whole."""
    PERCENT = "percent"
    """100 is the whole."""


def _setting(default: Any, en: str, zh: str, unit: Unit | None = None, **bounds: Any) -> Any:
    extra: Json = {"descriptionZh": zh} | ({"unit": unit} if unit else {})
    return Field(default=default, description=en, json_schema_extra=extra, **bounds)


def _tokens(default: int, en: str, zh: str, least: int = 0) -> Any:
    return _setting(default, en, zh, Unit.TOKENS, ge=least, le=MAX_SAFE_INTEGER)


def _quota(default: float, tier: int) -> Any:
    return _setting(
        default,
        f"Ask the model to merge L{tier} summaries once they pass this share of the budget; 0 means never.",
        f"L{tier} 摘要占预算的比例超过此值时，提醒模型合并；0 表示不提醒。",
        Unit.SHARE,
        ge=0,
        le=1,
    )


def _summary_cap(default: int, tier: int) -> Any:
    return _tokens(default, f"Longest L{tier} summary, in tokens.", f"L{tier} 摘要的 token 上限。", least=64)


class _Group(Frozen):
    model_config = ConfigDict(
        extra="forbid", strict=True, allow_inf_nan=False, validate_by_name=False, validate_default=True
    )


class Quotas(_Group):
    l1: float = _quota(0.10, 1)
    l2: float = _quota(0.06, 2)
    l3: float = _quota(0.03, 3)

    def of(self, tier: int) -> float:
        return (self.l1, self.l2, self.l3)[tier - 1]


class SummaryCaps(_Group):
    l1: int = _summary_cap(5000, 1)
    l2: int = _summary_cap(2000, 2)
    l3: int = _summary_cap(5000, 3)

    def of(self, tier: int) -> int:
        return (self.l1, self.l2, self.l3)[tier - 1]


class TitleCap(_Group):
    max_tokens: int = _tokens(
        50, "Longest title of a summary, in tokens.", "摘要标题的 token 上限。", least=4
    )


class Notices(_Group):
    enabled: bool = _setting(
        True, "Remind the model to summarise old turns.", "提醒模型把较早的对话写成摘要。"
    )
    growth_tokens: int = _tokens(
        65_000,
        "Remind the model each time the context grows by this many tokens; 0 means never.",
        "上下文每增长多少 token 提醒模型一次；0 表示不提醒。",
    )
    growth_reset_pct: float = _setting(
        40,
        "If the model declines, remind it again after this percentage of `notice.growthTokens`.",
        "模型拒绝后，上下文再增长多少时重新提醒（按 notice.growthTokens 的百分比计）。",
        Unit.PERCENT,
        ge=0,
        le=100,
    )
    min_tokens: int = _tokens(
        0,
        "Remind the model only once the context has this many tokens, or is nearly full.",
        "上下文达到多少 token（或快满）之后才提醒模型。",
    )
    notify_subagents: bool = _setting(True, "Remind subagents too.", "也提醒子智能体。")


class Settings(_Group):
    protected_tokens: int = _tokens(
        4000,
        "How many of the newest tokens a shake always leaves alone.",
        "最近的多少 token 始终保留，不会被收起。",
    )
    tool_text_min_tokens: int = _tokens(
        1000,
        "A plain shake removes tool results of at least this many tokens.",
        "工具结果达到多少 token 时，/shake 才会收起它。",
    )
    assistant_block_min_tokens: int = _tokens(
        400,
        "A shake removes code or XML blocks of at least this many tokens from answers.",
        "回答中的代码块或 XML 块达到多少 token 时才会被收起。",
    )
    protected_tools: list[str] = _setting(
        ["skill"], "A shake never removes the results of these tools.", "这些工具的结果不会被收起。"
    )
    auto: Literal[False, "rescue", True, "lean"] = _setting(
        "rescue",
        "When to free space unasked: `false` never; `rescue` only where DSH would prune or summarise; "
        "`true` also when the context is nearly full; `lean` also whenever it lowers the input cost.",
        "何时自动腾出空间：false 从不；rescue 仅在 DSH 即将截断或总结时；"
        "true 还会在上下文快满时；lean 还会在能降低输入费用时。",
    )
    cache_price_ratio: float = _setting(
        50,
        "How many times more your provider charges for uncached input than for cached. `lean` uses it.",
        "未命中缓存的输入价格是命中时的多少倍，lean 据此判断是否划算。",
        ge=1,
    )
    read_max_limit: int = _setting(
        MAX_PAGE,
        "The most characters that the model can read back in one call.",
        "模型找回原文时，一次最多读取多少字符。",
        ge=1,
        le=MAX_PAGE,
    )
    read_default_limit: int = _setting(
        16_000,
        "How many characters the model reads back in one call by default; at most `readMaxLimit`.",
        "模型找回原文时，一次默认读取多少字符；不超过 readMaxLimit。",
        ge=1,
        le=MAX_PAGE,
    )
    recall: Literal["session", "workspace"] = _setting(
        "session",
        "What the model may search and read: this `session`, or every session of the same `workspace`.",
        "模型可以搜索和读取的范围：session 仅限本会话，workspace 包括同一工作区的所有会话。",
    )
    trigger_pct: float = _setting(
        0.75,
        "Ask the model to summarise when the context is this full. `auto: true` shakes at that point.",
        "上下文占用达到这个比例时，请模型写摘要；auto 为 true 时也在此时收起。",
        Unit.SHARE,
        ge=0.1,
        le=0.99,
    )
    keep_turns: float = _setting(
        2,
        "How many recent turns stay out of summaries, unless the context is nearly full. Rounded down.",
        "最近多少轮对话不写成摘要（上下文快满时除外）；小数部分舍去。",
        ge=1,
        le=50,
    )
    reserved_tokens: int = _tokens(
        0,
        "Tokens kept free for the answer, if DSH sets no limit on its length.",
        "DSH 未限制回答长度时，为回答预留多少 token。",
    )
    max_context_tokens: int = _tokens(
        0,
        "Treat the context as full at this many tokens, if the window is larger; 0 means no such limit.",
        "即使窗口更大，也把这么多 token 视为上下文已满；0 表示不限制。",
    )
    budget: Quotas = Quotas()
    segment: SummaryCaps = SummaryCaps()
    title: TitleCap = TitleCap()
    notice: Notices = Notices()
    prune_first: bool = _setting(
        True,
        "When the model summarises, also run a plain shake of the older turns that it leaves.",
        "模型写摘要时，一并收起其余较早轮次中的大段输出。",
    )
    fold_call_record: bool = _setting(
        True,
        "Replace a successful `compress` call with a short note, so that its summary is not sent twice.",
        "把成功的 compress 调用换成一句简短说明，避免摘要重复占用上下文。",
    )
    require_session_query: bool = _setting(
        True,
        "Remove nothing from an agent that lacks `shake_read`, as it could not read the text back.",
        "智能体无法用 shake_read 找回原文时，不收起它的任何内容。",
    )
    language: Literal["auto", "en", "zh"] = _setting(
        "auto",
        "Language of command replies; `auto` follows DSH's setting, or else the system's.",
        "命令回复的语言；auto 跟随 DSH 的设置，未设置时跟随系统语言。",
    )
    models: dict[str, Json] = _setting(
        {},
        "Other values of these settings, by `model` or `provider/model`. In a name, `*` stands for anything.",
        "按模型名（或「提供方/模型」）覆盖以上设置；名称中的 * 可匹配任意字符。",
    )

    def for_model(self, provider: str, model: str) -> Settings:
        """Where several names match, the later wins, and one without `*` wins over any with it."""
        spellings = model.casefold(), f"{provider}/{model}".casefold()
        names = [name for name in self.models if any(_matches(name, spelling) for spelling in spellings)]
        return self._with([self.models[name] for name in sorted(names, key=lambda name: "*" not in name)])

    def for_all_models(self, **values: object) -> Settings:
        """With these values, whatever `models` says of them."""
        fixed = {to_camel(name) for name in values}
        models = {name: {k: v for k, v in own.items() if k not in fixed} for name, own in self.models.items()}
        return self.model_copy(update=values | {"models": models})

    def _with(self, overrides: list[Json]) -> Settings:
        if not overrides:
            return self
        values = self.model_dump(exclude_unset=True, exclude={"models"})
        for key, value in (item for override in overrides for item in override.items()):
            both_are_groups = isinstance(value, dict) and isinstance(values.get(key), dict)
            values[key] = values[key] | value if both_are_groups else value
        return Settings.model_validate(values)

    @model_validator(mode="after")
    def _check_each_model(self) -> Settings:
        for override in self.models.values():
            self._with([override])
        return self

    @field_validator("read_default_limit")
    @classmethod
    def _fits_the_largest_page(cls, limit: int, info: ValidationInfo) -> int:
        return min(limit, int(info.data.get("read_max_limit", MAX_PAGE)))


def _matches(name: str, spelling: str) -> bool:
    # Some models have brackets in their names, which must not be read as a set of characters.
    return fnmatchcase(spelling, name.casefold().replace("[", "[[]"))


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
            flat[name] = {"type": "string"} | field  # A choice among words and flags has no type of its own.
    return flat
