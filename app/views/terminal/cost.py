"""What `cost` prints."""

from collections.abc import Iterator

from dsh_ebb.services.cost import ASSUMED_WINDOW, Cost
from dsh_ebb.views.language import Language
from dsh_ebb.views.terminal.layout import headings_in, table

_HEADINGS = ("auto", "input cost", "missed", "cached", "mean context", "peak", "shakes", "re-reads")


def cost_text(cost: Cost, language: Language) -> str:
    if not cost.logged.requests:
        return language.pick("No requests are logged.", "日志中没有模型请求。")
    rows = (
        (name, f"{m.relative:.2f}x", m.missed, m.hit, m.mean_context, m.peak_context, m.shakes, m.rereads)
        for name, m in cost.modes.items()
    )
    caption = language.pick(
        "The same conversation under each mode, where a miss costs {:g} hits:",
        "同一段对话在各模式下的情况（未命中缓存的价格按命中的 {:g} 倍计）：",
    ).format(cost.cache_price_ratio)
    modes = table(headings_in(language, *_HEADINGS), rows)
    return "\n".join([*_logged(cost, language), "", caption, modes, "", *_limits(cost, language)])


def _logged(cost: Cost, language: Language) -> Iterator[str]:
    say, logged = language.pick, cost.logged
    yield say("Sessions: {:,}, requests: {:,}", "会话：{:,}，请求：{:,}").format(
        cost.sessions, logged.requests
    )
    yield say(
        "Logged tokens: input {:,}, from the cache {:,}, output {:,}",
        "日志记录的 token：输入 {:,}，命中缓存 {:,}，输出 {:,}",
    ).format(logged.input_tokens, logged.cache_read_tokens, logged.output_tokens)
    if count := logged.unreported:
        yield say(
            f"The log has no usage for {count:,} of the requests.", f"其中 {count:,} 次请求没有用量记录。"
        )


def _limits(cost: Cost, language: Language) -> Iterator[str]:
    say = language.pick
    yield say(
        "These are estimates of input only. They assume that the model does the same work, and reads\n"
        "a file again whenever it edits one whose text has left the context.",
        "以上只估算输入费用，并假设模型做同样的工作，且每次修改已离开上下文的文件前都会重新读取。",
    )
    if cost.assumed_window:
        yield say(
            f"Where a log gives no window, {ASSUMED_WINDOW:,} tokens are assumed; see --window.",
            f"日志未给出窗口大小时按 {ASSUMED_WINDOW:,} token 计算，见 --window。",
        )
    if over := cost.modes["false"].over_budget:
        yield say(
            f"With `false`, {over:,} requests would not have fitted. DSH would have summarised first, which\n"
            "is not simulated, so the savings here are overstated.",
            f"在 false 模式下有 {over:,} 次请求放不下。DSH 会先做总结，这里没有模拟，因此节省幅度偏高。",
        )
