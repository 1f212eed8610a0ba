"""Context size over time as stacked areas, with a lane of marks for each kind of operation.

Time runs in model requests, so a night's pause takes no room. The picture's size depends on its
width and not on the session's length.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, count, groupby
from operator import attrgetter

from dsh_ebb.domain.audit import AuditEntry, Kind, Status
from dsh_ebb.domain.conversation.composition import Content
from dsh_ebb.projections.timeline import Sample
from dsh_ebb.services.report import Facts
from dsh_ebb.views.report.labels import CONTENTS, KINDS, counted, minute, short
from dsh_ebb.views.report.markup import Markup, tag

_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM = 1040, 92, 1030, 12, 292
_LABELS = _LEFT - 12
_LANE, _AXIS = 22, 44
_COLUMN = 2
"""Samples within this width are thinned."""
_MARK_COLUMN = 4
"""Operations of one kind within this width share a mark."""
_TIME_TICKS, _TOKEN_TICKS = 6, 5
_total = attrgetter("total")


@dataclass(frozen=True)
class _Scale:
    requests: int
    tokens: float

    def x(self, requests: int) -> float:
        return _LEFT + (_RIGHT - _LEFT) * requests / max(self.requests, 1)

    def y(self, tokens: int) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * tokens / self.tokens


def chart(facts: Facts) -> Markup:
    samples, budget = facts.timeline.samples, facts.map.usage.budget
    peak = max(map(_total, samples))
    if budget and budget > 2 * peak:
        budget = None  # So far above, it would flatten the picture.
    scale = _Scale(samples[-1].requests, 1.06 * max(peak, budget or 0, 1))
    kinds = [kind for kind in Kind if any(done.kind is kind for done in facts.operations)]
    axis = _BOTTOM + 8 + _LANE * len(kinds)
    return tag(
        "svg.chart",
        *_areas(list(_thinned(samples, scale)), scale),
        *_token_axis(scale, budget),
        *(_lane(kind, _BOTTOM + 19 + _LANE * place, facts, scale) for place, kind in enumerate(kinds)),
        *_time_axis(samples, scale, axis),
        viewBox=f"0 0 {_WIDTH} {axis + _AXIS}",
        **{"aria-label": f"Context size over {counted(scale.requests, 'request')}; peak {peak:,} tokens"},
    )


def _thinned(samples: Sequence[Sample], scale: _Scale) -> Iterator[Sample]:
    """Each column keeps its highest, lowest and last sample, so no peak or drop is lost."""
    for _, group in groupby(samples, lambda sample: scale.x(sample.requests) // _COLUMN):
        column = list(group)
        kept = max(column, key=_total), min(column, key=_total), column[-1]
        yield from (sample for sample in column if any(sample is other for other in kept))


def _areas(samples: Sequence[Sample], scale: _Scale) -> Iterator[Markup]:
    """Each area reaches the baseline, and the next one down is painted over it."""
    stacks = [(scale.x(sample.requests), list(accumulate(sample.tokens))) for sample in samples]
    for level, content in reversed(list(enumerate(Content))):
        if any(sample.tokens[level] for sample in samples):
            edge = " ".join(f"{x:.1f},{scale.y(stack[level]):.1f}" for x, stack in stacks)
            outline = f"{_LEFT},{_BOTTOM} {edge} {stacks[-1][0]:.1f},{_BOTTOM}"
            yield tag(f"polygon.{content}", tag("title", CONTENTS[content]), points=outline)


def _token_axis(scale: _Scale, budget: int | None) -> Iterator[Markup]:
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in steps if step * (_TOKEN_TICKS + 1) > scale.tokens)
    for tokens in range(0, int(scale.tokens) + 1, step):
        yield _rule("grid", scale.y(tokens))
        yield tag("text.end", short(tokens), x=_LABELS, y=scale.y(tokens) + 4)
    if budget:
        yield _rule("budget", scale.y(budget))
        yield tag("text", f"budget {short(budget)}", x=_LEFT + 2, y=scale.y(budget) + 14)


def _time_axis(samples: Sequence[Sample], scale: _Scale, y: int) -> Iterator[Markup]:
    by_request, shown = {sample.requests: sample for sample in samples}, ""
    for requests in sorted({round(scale.requests * tick / _TIME_TICKS) for tick in range(_TIME_TICKS + 1)}):
        sample, x = by_request[requests], scale.x(requests)
        side = "start" if requests == 0 else "end" if requests == scale.requests else "middle"
        yield tag("line.grid", x1=x, x2=x, y1=y, y2=y + 6)
        yield tag(f"text.strong.{side}", f"Turn {sample.turn:,}", x=x, y=y + 21)
        if minute(sample.time) != shown:
            shown = minute(sample.time)
            yield tag(f"text.{side}", shown, x=x, y=y + 37)


def _lane(kind: Kind, y: int, facts: Facts, scale: _Scale) -> Markup:
    columns = defaultdict[float, list[tuple[float, int, AuditEntry]]](list)
    for number, done in enumerate(facts.operations, 1):
        if done.kind is kind:
            x = scale.x(facts.timeline.requests_at(done.ended_seq or done.seq))
            columns[x // _MARK_COLUMN].append((x, number, done))
    marks = []
    for column in columns.values():
        (x, number, _), operations = column[-1], [done for _, _, done in column]
        freed = sum(done.tokens_freed for done in operations)
        what = operations[0].status if len(operations) == 1 else counted(len(operations), "operation")
        landed = any(done.status is Status.COMPLETED for done in operations)
        dot = tag(
            "circle" if landed else "circle.hollow",
            tag("title", f"{KINDS[kind]}, {what}: {freed:,} tokens freed"),
            cx=x,
            cy=y,
            r=3 + 5 * min(max(freed / scale.tokens, 0), 1) ** 0.5,
        )
        marks.append(tag("a", dot, href=f"#op-{number}"))
    return tag(f"g.lane.{kind}", _rule("grid", y), tag("text.end", KINDS[kind], x=_LABELS, y=y + 4), *marks)


def _rule(style: str, y: float) -> Markup:
    return tag(f"line.{style}", x1=_LEFT, x2=_RIGHT, y1=y, y2=y)
