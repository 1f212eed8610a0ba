"""The context's size over time, as stacked areas over lanes of marks. The tab and the report both draw this.

Coordinates are percentages, from the left and from the top. Time runs in model requests, so a night's pause
takes no room, and the amount of data does not grow with the session.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, count, groupby
from operator import attrgetter

from dsh_ebb.domain.audit import AuditEntry, Kind, Status
from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.conversation.composition import Content
from dsh_ebb.projections.timeline import Sample, Timeline
from dsh_ebb.views.labels import content_label, counted, short, tokens_in_words, turns_in_words
from dsh_ebb.views.language import Language
from dsh_ebb.views.operations import kind_label, status_name

_COLUMN = 0.4
"""Samples within this width are thinned."""
_MARK_COLUMN = 0.5
"""Operations of one kind within this width share a mark."""
_TURN_TICKS, _TOKEN_TICKS = 4, 4
_total = attrgetter("total")


class Area(Frozen):
    """It reaches the baseline, and the next one is painted over it."""

    content: Content
    label: str
    points: str


class Tick(Frozen):
    at: float
    label: str


class Mark(Frozen):
    x: float
    radius: float
    """In pixels. A larger mark freed more."""
    title: str
    is_hollow: bool
    """None of its operations completed."""
    operation: str
    """The id of the newest of them."""


class Lane(Frozen):
    kind: Kind
    label: str
    marks: list[Mark]


class Chart(Frozen):
    description: str
    areas: list[Area]
    token_ticks: list[Tick]
    turn_ticks: list[Tick]
    budget: Tick | None
    lanes: list[Lane]


def chart(
    timeline: Timeline, operations: Sequence[AuditEntry], budget: int | None, language: Language
) -> Chart | None:
    """None until the model has answered once."""
    plot = _Plot(timeline, budget, language)
    if not plot.requests:
        return None
    requests = counted(plot.requests, "request", "次请求", language)
    kinds = {done.kind for done in operations}
    return Chart(
        description=language.pick(
            f"Context size over {requests}; peak {plot.peak:,} tokens",
            f"{requests}的上下文大小，峰值 {plot.peak:,} token",
        ),
        areas=list(plot.areas()),
        token_ticks=list(plot.token_ticks()),
        turn_ticks=list(plot.turn_ticks()),
        budget=plot.budget_line(),
        lanes=[plot.lane(kind, operations) for kind in Kind if kind in kinds],
    )


class _Plot:
    def __init__(self, timeline: Timeline, budget: int | None, language: Language) -> None:
        self._timeline, self._samples, self._language = timeline, timeline.samples, language
        self.requests = self._samples[-1].requests
        self.peak = max(map(_total, self._samples))
        # A budget far above the peak is left out, as it would flatten the picture.
        self._budget = budget if budget and budget <= 2 * self.peak else None
        self._most_tokens = 1.06 * max(self.peak, self._budget or 0, 1)

    def areas(self) -> Iterator[Area]:
        samples = list(self._thinned())
        stacks = [(self._x(sample.requests), list(accumulate(sample.tokens))) for sample in samples]
        for place, content in reversed(list(enumerate(Content))):
            if any(sample.tokens[place] for sample in samples):
                edge = " ".join(f"{x:g},{self._y(stack[place]):g}" for x, stack in stacks)
                label = content_label(content, self._language)
                yield Area(content=content, label=label, points=f"0,100 {edge} 100,100")

    def token_ticks(self) -> Iterator[Tick]:
        steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
        step = next(step for step in steps if step * (_TOKEN_TICKS + 1) > self._most_tokens)
        for tokens in range(0, int(self._most_tokens) + 1, step):
            yield Tick(at=self._y(tokens), label=short(tokens))

    def turn_ticks(self) -> Iterator[Tick]:
        """A turn that spans several ticks is named at the first."""
        by_request = {sample.requests: sample.turn for sample in self._samples}
        ticks = (round(self.requests * tick / _TURN_TICKS) for tick in range(_TURN_TICKS + 1))
        for turn, (requests, *_) in groupby(ticks, by_request.__getitem__):
            yield Tick(at=self._x(requests), label=turns_in_words(turn, turn, self._language).capitalize())

    def budget_line(self) -> Tick | None:
        if not self._budget:
            return None
        return Tick(
            at=self._y(self._budget), label=self._language.pick("Full at ", "上限 ") + short(self._budget)
        )

    def lane(self, kind: Kind, operations: Sequence[AuditEntry]) -> Lane:
        columns = defaultdict[float, list[AuditEntry]](list)
        for done in operations:
            if done.kind is kind:
                columns[self._x_of(done) // _MARK_COLUMN].append(done)
        label = kind_label(kind, self._language)
        return Lane(kind=kind, label=label, marks=[self._mark(label, column) for column in columns.values()])

    def _mark(self, label: str, operations: list[AuditEntry]) -> Mark:
        language, freed = self._language, sum(done.tokens_freed for done in operations)
        what = status_name(operations[0].status, language)
        if len(operations) > 1:
            what = counted(len(operations), "operation", "次", language)
        tokens = tokens_in_words(abs(freed), language)
        return Mark(
            x=self._x_of(operations[-1]),
            radius=round(4 + 4 * min(abs(freed) / self._most_tokens, 1) ** 0.5, 1),
            title=language.pick(
                f"{label}, {what}: {tokens} {'added' if freed < 0 else 'freed'}",
                f"{label}，{what}：{'增加' if freed < 0 else '释放'} {tokens}",
            ),
            is_hollow=not any(done.status is Status.COMPLETED for done in operations),
            operation=operations[-1].id,
        )

    def _x(self, requests: int) -> float:
        return round(100 * requests / self.requests, 2)

    def _x_of(self, done: AuditEntry) -> float:
        return self._x(self._timeline.requests_at(done.ended_seq or done.seq))

    def _y(self, tokens: int) -> float:
        return round(100 - 100 * tokens / self._most_tokens, 1)

    def _thinned(self) -> Iterator[Sample]:
        """Each column keeps its highest, lowest and last sample, so no peak or drop is lost."""
        for _, group in groupby(self._samples, lambda sample: self._x(sample.requests) // _COLUMN):
            column = list(group)
            kept = max(column, key=_total), min(column, key=_total), column[-1]
            yield from (sample for sample in column if any(sample is other for other in kept))
