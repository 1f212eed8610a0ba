"""Folds what the context held, by kind and tier, at each model request."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from operator import itemgetter

from dsh_ebb.domain.conversation.composition import Content, shares_of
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
    """Most sessions are never drawn, so messages are only noted until someone looks."""

    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._unfolded: list[tuple[Node, int, int, int]] = []
        self._tokens = dict.fromkeys(Content, 0)
        self._samples: list[Sample] = []
        self._answer_seqs: list[int] = []
        self._turn_starts: list[tuple[int, int]] = [(-1, 0)]
        self._turn = self._time = 0
        self._growing = False

    def note(self, node: Node, time: int) -> None:
        """Take each message once the session's folds have placed it."""
        self._unfolded.append((node, time, self._meter.tool_tokens, self._meter.unestimated))

    def note_turn(self, seq: int, turn: int) -> None:
        self._turn_starts.append((seq, turn))

    def turn_at(self, seq: int) -> int:
        """The last turn that had begun by then."""
        return self._turn_starts[bisect_right(self._turn_starts, seq, key=itemgetter(0)) - 1][1]

    @property
    def held(self) -> Counter[Content]:
        """All that DSH's meter counts now."""
        self._catch_up()
        return +Counter(self._tokens)

    @property
    def samples(self) -> list[Sample]:
        """One for each request, one before each run of removals, and one for the present."""
        self._catch_up()
        return [*self._samples, self._sample()]

    def requests_at(self, seq: int) -> int:
        self._catch_up()
        return bisect_right(self._answer_seqs, seq)

    def _catch_up(self) -> None:
        for node, time, tool_tokens, unestimated in self._unfolded:
            self._set_beside_messages(tool_tokens, unestimated)
            self._fold(node, time)
        self._unfolded.clear()
        self._set_beside_messages(self._meter.tool_tokens, self._meter.unestimated)

    def _set_beside_messages(self, tool_tokens: int, unestimated: int) -> None:
        self._tokens[Content.TOOLS], self._tokens[Content.UNESTIMATED] = tool_tokens, unestimated

    def _fold(self, node: Node, time: int) -> None:
        self._turn, self._time = max(self._turn, node.turn), time
        is_answer = node.role is Role.ASSISTANT and not node.absorbed
        if is_answer or (node.absorbed and self._growing):
            self._samples.append(self._sample())
        if is_answer:
            self._answer_seqs.append(node.seq)
        self._growing = not node.absorbed
        for content, tokens in shares_of(node):
            self._tokens[content] += tokens
        for old in node.absorbed:
            for content, tokens in shares_of(old):
                self._tokens[content] -= tokens

    def _sample(self) -> Sample:
        return Sample(len(self._answer_seqs), self._turn, self._time, tuple(self._tokens.values()))
