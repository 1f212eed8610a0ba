"""Folds what the context held, by kind and tier, at each model request."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass

from dsh_ebb.domain.conversation.composition import Content, composition
from dsh_ebb.domain.conversation.nodes import Node, Role
from dsh_ebb.domain.pressure.meter import Meter


@dataclass(frozen=True, slots=True)
class Sample:
    requests: int
    """How many had been answered. The samples on both sides of a removal share this."""
    turn: int
    time: int
    tokens: tuple[int, ...]
    """In the order of `Content`."""

    @property
    def total(self) -> int:
        return sum(self.tokens)


class Timeline:
    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._messages: Counter[Content] = Counter()
        self._samples: list[Sample] = []
        self._answer_seqs: list[int] = []
        self._turn = self._time = 0
        self._growing = False

    def apply(self, node: Node, time: int) -> None:
        """Take each message once the session's folds have placed it."""
        self._turn, self._time = max(self._turn, node.turn), time
        is_answer = node.role is Role.ASSISTANT and not node.absorbed
        if is_answer or (node.absorbed and self._growing):
            self._samples.append(self._now())
        if is_answer:
            self._answer_seqs.append(node.seq)
        self._growing = not node.absorbed
        self._messages.update(composition([node]))
        if node.absorbed:
            self._messages.subtract(composition(node.absorbed))

    @property
    def held(self) -> Counter[Content]:
        """All that DSH's meter counts now."""
        return self._messages + self._meter.beside_messages

    @property
    def samples(self) -> list[Sample]:
        """One for each request, one before each run of removals, and one for the present."""
        return [*self._samples, self._now()]

    def requests_at(self, seq: int) -> int:
        return bisect_right(self._answer_seqs, seq)

    def _now(self) -> Sample:
        held = self.held
        tokens = tuple(held[content] for content in Content)
        return Sample(len(self._answer_seqs), self._turn, self._time, tokens)
