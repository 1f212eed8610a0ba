"""Every setting, once: its default, its bounds and its description in both languages."""

from enum import StrEnum
from functools import cache
from typing import Any, Literal

from pydantic import ConfigDict, Field, ValidationInfo, field_validator

from dsh_ebb.domain.base.frozen import Frozen, Json

MAX_SAFE_INTEGER = 2**53 - 1
MAX_PAGE = 4096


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
        f"Share of the budget that L{tier} may fill before a reminder; 0 turns that reminder off.",
        f"L{tier} 区占预算的比例上限，超过则提醒；0 表示不提醒。",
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
    max_tokens: int = _tokens(50, "Longest block title, in tokens.", "块标题的 token 上限。", least=4)


class Notices(_Group):
    enabled: bool = _setting(True, "Remind the model to compress.", "提醒模型压缩上下文。")
    growth_tokens: int = _tokens(
        65_000,
        "Remind after the context grows by this many tokens; 0 turns it off.",
        "上下文增长这么多 token 后提醒；0 表示关闭。",
    )
    growth_reset_pct: float = _setting(
        40,
        "After the model declines, remind again at this percentage of that growth.",
        "模型拒绝压缩后，再增长到上述数量的这个百分比时再次提醒。",
        Unit.PERCENT,
        ge=0,
        le=100,
    )
    notify_subagents: bool = _setting(True, "Remind subagents too.", "也提醒子代理。")


class Settings(_Group):
    protected_tokens: int = _tokens(
        4000,
        "No shake touches this many tokens of the newest history.",
        "最近这么多 token 的历史不会被清理。",
    )
    tool_text_min_tokens: int = _tokens(
        1000, "Smallest tool result that a plain shake removes.", "普通清理会移除的最小工具结果（token）。"
    )
    assistant_block_min_tokens: int = _tokens(
        400,
        "Smallest code fence or XML block that a shake removes from an answer.",
        "清理会从回答中移除的最小代码块或 XML 块（token）。",
    )
    protected_tools: list[str] = _setting(
        ["skill"], "Tools whose results no shake removes.", "这些工具的结果不会被清理。"
    )
    auto: bool = _setting(
        False,
        "Run a deep shake unasked at the line and after an overflow.",
        "到达警戒线或超出窗口时自动执行深度清理。",
    )
    cache_price_ratio: float = _setting(
        50,
        "Price of a prefix-cache miss over that of a hit, for previews.",
        "前缀缓存未命中与命中的价格之比，用于预览。",
        ge=1,
    )
    read_max_limit: int = _setting(
        MAX_PAGE,
        "Largest `shake_read` page, in code points.",
        "shake_read 每页的码点上限。",
        ge=1,
        le=MAX_PAGE,
    )
    read_default_limit: int = _setting(
        2048,
        "Default `shake_read` page, in code points; at most `readMaxLimit`.",
        "shake_read 默认每页的码点数，不得超过 readMaxLimit。",
        ge=1,
        le=MAX_PAGE,
    )
    trigger_pct: float = _setting(
        0.75, "The line, as a share of the budget.", "警戒线占预算的比例。", Unit.SHARE, ge=0.1, le=0.99
    )
    keep_turns: float = _setting(
        2,
        "Finished turns that `compress` leaves verbatim below the line; a fraction is dropped.",
        "未到警戒线时，compress 保留原文的已结束轮数；小数部分舍去。",
        ge=1,
        le=50,
    )
    reserved_tokens: int = _tokens(
        0, "Room kept for output when the request names none.", "请求未指定时为输出预留的 token 数。"
    )
    budget: Quotas = Quotas()
    segment: SummaryCaps = SummaryCaps()
    title: TitleCap = TitleCap()
    notice: Notices = Notices()
    prune_first: bool = _setting(
        True,
        "`compress` also runs a plain shake of the unprotected turns that remain.",
        "compress 同时对剩余的未保护轮次做一次普通清理。",
    )
    fold_call_record: bool = _setting(
        True,
        "Replace a successful `compress` call with a note, so its summary is not held twice.",
        "把成功的 compress 调用折叠成一条记录，避免摘要出现两次。",
    )
    require_session_query: bool = _setting(
        True,
        "Remove nothing from an agent that cannot call `shake_read`.",
        "代理无法调用 shake_read 时，不移除它的任何内容。",
    )
    language: Literal["auto", "en", "zh"] = _setting(
        "auto",
        "Language of command replies; `auto` follows DSH's setting, else the host's locale.",
        "命令回复的语言；auto 跟随 DSH 的设置，未设置时跟随系统语言。",
    )

    @field_validator("read_default_limit")
    @classmethod
    def _fits_the_largest_page(cls, limit: int, info: ValidationInfo) -> int:
        return min(limit, int(info.data.get("read_max_limit", MAX_PAGE)))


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
