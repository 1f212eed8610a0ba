"""The geometry of `chart.svg`: context size as stacked areas, over lanes of marks for the operations.

Time runs in model requests, so a night's pause takes no room. The picture's size depends on its
width and not on the session's length.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, count, groupby
from operator import attrgetter

from dsh_ebb.domain.audit import AuditEntry, Kind, Status
from dsh_ebb.domain.conversation.composition import Content
from dsh_ebb.projections.timeline import Sample
from dsh_ebb.services.report import Facts
from dsh_ebb.views.report.labels import KINDS, counted

_LANE_HEIGHT = 22
_COLUMN = 2
"""Samples within this width are thinned."""
_MARK_COLUMN = 4
"""Operations of one kind within this width share a mark."""
_TIME_TICKS, _TOKEN_TICKS = 6, 5
_total = attrgetter("total")


@dataclass(frozen=True)
class Mark:
    x: float
    radius: float
    title: str
    is_hollow: bool
    row: int
    """The number of its newest operation in the history."""


class Chart:
    left, right, top, bottom = 92, 1030, 12, 292

    def __init__(self, facts: Facts) -> None:
        self._facts, self._samples = facts, facts.timeline.samples
        self.requests = self._samples[-1].requests
        self.peak = max(self._samples, key=_total)
        budget = facts.map.usage.budget
        # A budget far above the peak is left out, as it would flatten the picture.
        self.budget = budget if budget and budget <= 2 * self.peak.total else None
        self._most_tokens = 1.06 * max(self.peak.total, self.budget or 0, 1)
        kinds = [kind for kind in Kind if any(done.kind is kind for done in facts.operations)]
        self.lanes = {kind: self.bottom + 19 + _LANE_HEIGHT * place for place, kind in enumerate(kinds)}
        self.time_axis = self.bottom + 8 + _LANE_HEIGHT * len(kinds)

    def x(self, requests: int) -> float:
        return round(self.left + (self.right - self.left) * requests / max(self.requests, 1), 1)

    def y(self, tokens: int) -> float:
        return round(self.bottom - (self.bottom - self.top) * tokens / self._most_tokens, 1)

    def contents(self) -> list[Content]:
        """The kinds that the context ever held, from the top of the stack down."""
        series = zip(Content, zip(*(sample.tokens for sample in self._samples), strict=True), strict=True)
        return [content for content, tokens in series if any(tokens)][::-1]

    def areas(self) -> Iterator[tuple[Content, str]]:
        """Each kind's outline. It reaches the baseline, and the next one down is painted over it."""
        samples = list(self._thinned())
        stacks = [(self.x(sample.requests), list(accumulate(sample.tokens))) for sample in samples]
        for place, content in reversed(list(enumerate(Content))):
            if any(sample.tokens[place] for sample in samples):
                edge = " ".join(f"{x},{self.y(stack[place])}" for x, stack in stacks)
                yield content, f"{self.left},{self.bottom} {edge} {stacks[-1][0]},{self.bottom}"

    def token_ticks(self) -> range:
        steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
        step = next(step for step in steps if step * (_TOKEN_TICKS + 1) > self._most_tokens)
        return range(0, int(self._most_tokens) + 1, step)

    def time_ticks(self) -> list[Sample]:
        by_request = {sample.requests: sample for sample in self._samples}
        ticks = {round(self.requests * tick / _TIME_TICKS) for tick in range(_TIME_TICKS + 1)}
        return [by_request[requests] for requests in sorted(ticks)]

    def marks(self, kind: Kind) -> Iterator[Mark]:
        columns = defaultdict[float, list[tuple[float, int, AuditEntry]]](list)
        for row, done in enumerate(self._facts.operations, 1):
            if done.kind is kind:
                x = self.x(self._facts.timeline.requests_at(done.ended_seq or done.seq))
                columns[x // _MARK_COLUMN].append((x, row, done))
        for column in columns.values():
            (x, row, _), operations = column[-1], [done for _, _, done in column]
            freed = sum(done.tokens_freed for done in operations)
            what = operations[0].status if len(operations) == 1 else counted(len(operations), "operation")
            yield Mark(
                x=x,
                radius=round(3 + 5 * min(abs(freed) / self._most_tokens, 1) ** 0.5, 1),
                title=f"{KINDS[kind]}, {what}: {abs(freed):,} tokens {'added' if freed < 0 else 'freed'}",
                is_hollow=not any(done.status is Status.COMPLETED for done in operations),
                row=row,
            )

    def _thinned(self) -> Iterator[Sample]:
        """Each column keeps its highest, lowest and last sample, so no peak or drop is lost."""
        for _, group in groupby(self._samples, lambda sample: self.x(sample.requests) // _COLUMN):
            column = list(group)
            kept = max(column, key=_total), min(column, key=_total), column[-1]
            yield from (sample for sample in column if any(sample is other for other in kept))
