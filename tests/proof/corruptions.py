"""Ways to damage a batch, as a bug in a decision might."""

from tests.proof.hostlog import over

TYPES = ("user/message", "assistant/message", "tool/result", "compaction/prune", "turn/end", "made/up")
WORDS = ("", "other", "plugin", "compact-checkpoint", "assistant", "tool", "user", "system")
_FREE_TEXT = ("content", "summary", "regions", "onThrow")


def corruptions(writes, log):
    """Every batch that is one fault away."""
    for n, write in enumerate(writes):
        before, after = writes[:n], writes[n + 1 :]
        yield before
        yield before + after
        yield before + after[1:]
        yield [*before, write, write, *after]
        yield [*before, *after[:1], write, *after[1:]]
        yield [*writes, write, *after[:1]]
        if str(write.get("type")).startswith("plugin:"):
            continue  # The host does not look inside a record.
        for damaged in (*_damage(write), *(write | {"type": kind} for kind in TYPES)):
            yield [*before, damaged, *after]
        for pair in _other_spans(write, after[:1], log):
            yield [*before, *pair, *after[1:]]


def _damage(value):
    match value:
        case dict():
            for key, member in value.items():
                yield {name: kept for name, kept in value.items() if name != key}
                yield from (
                    value | {key: other} for other in ([[]] if key in _FREE_TEXT else _damage(member))
                )
        case list():
            yield from (value[1:], value[:-1], value[::-1], value + value[:1], [*value, 10**6], [])
        case int():
            yield from (value - 1, value + 1, 0, None)
        case str():
            yield from WORDS


def _other_spans(price, following, log):
    """The price and its replacement, both moved to another stretch of the surface, and correct for it."""
    surface, seqs = log.oracle.surface, price.get("data", {}).get("shadowedSeqs")
    if not following or "surfaceOp" not in following[0] or not seqs or not set(seqs) <= set(surface):
        return
    first, last = surface.index(seqs[0]), surface.index(seqs[-1])
    also_cited = [seq for seq in following[0].get("sourceEventSeqs", ()) if seq not in seqs]
    for start in (0, max(0, first - 1), first, first + 1):
        for end in (start, last - 1, last, last + 1):
            if span := surface[start : end + 1]:
                yield (
                    price | {"data": price["data"] | log.price(span)},
                    following[0] | over(span, *also_cited),
                )
