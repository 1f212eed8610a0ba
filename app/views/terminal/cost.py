"""What `cost` prints."""

from dsh_ebb.services.cost import ASSUMED_WINDOW, Cost
from dsh_ebb.views.terminal.layout import table

_HEADINGS = ("auto", "input cost", "missed", "cached", "mean context", "peak", "shakes", "re-reads")


def cost_text(cost: Cost) -> str:
    logged = cost.logged
    if not logged.requests:
        return "No requests are logged."
    rows = (
        (name, f"{m.relative:.2f}x", m.missed, m.hit, m.mean_context, m.peak_context, m.shakes, m.rereads)
        for name, m in cost.modes.items()
    )
    lines = [
        f"Sessions: {cost.sessions:,}, requests: {logged.requests:,}",
        f"Logged tokens: input {logged.input_tokens:,}, from the cache {logged.cache_read_tokens:,}, "
        f"output {logged.output_tokens:,}",
        f"The log has no usage for {logged.unreported:,} of the requests." if logged.unreported else None,
        f"\nThe same conversation under each mode, where a miss costs {cost.cache_price_ratio:g} hits:",
        table(_HEADINGS, rows),
        "\nThese are estimates of input only. They assume that the model does the same work, and reads",
        "a file again whenever it edits one whose text has left the context.",
        f"Where a log gives no window, {ASSUMED_WINDOW:,} tokens are assumed; see --window."
        if cost.assumed_window
        else None,
        f"With `false`, {over:,} requests would not have fitted. DSH would have summarised first, which\n"
        "is not simulated, so the savings here are overstated."
        if (over := cost.modes["false"].over_budget)
        else None,
    ]
    return "\n".join(filter(None, lines))
