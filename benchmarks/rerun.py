"""A recorded conversation run again, message by message, against the engine in this process.

Every decision is the engine's, or the host's pruner's.
"""

import json
from dataclasses import dataclass
from enum import Enum
from itertools import takewhile

from benchmarks.in_process import InProcessSession
from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.conversation.nodes import Node, total_tokens
from dsh_ebb.domain.pressure.host import HostCompaction, HostFacts
from dsh_ebb.domain.settings import MAX_PAGE, Settings
from tests.testbed.synthetic import ROUTE


class Strategy(Enum):
    NOTHING = "nothing"
    PRUNER = "the host's pruner"
    PLAIN = "`/shake`"
    DEEP = "`/shake deep`"
    AUTO = "`auto`"


@dataclass
class Tally:
    """Tokens, but for the counts of requests."""

    requests: int = 0
    over_budget: int = 0
    cache_breaks: int = 0
    peak: int = 0
    missed: int = 0
    hit: int = 0


class Rerun:
    def __init__(self, strategy: Strategy, window: int, pruned: dict[str, list[Json]]) -> None:
        """`pruned` has the content that the host's pruner gives each long result, by message id."""
        self.tally = Tally()
        self._strategy = strategy
        self._window = window
        self._reserve = window // 12
        self._pruned = pruned
        self._compaction = HostCompaction(headroom_tokens=self._reserve)
        self._facts = HostFacts(compaction=self._compaction)
        # A recorded model cannot answer a reminder.
        config = {"auto": strategy is Strategy.AUTO, "notice": {"enabled": False}}
        self._session = InProcessSession(config, self._facts)
        self._state = self._session.replay.state
        self._previous: list[Node] = []

    def run(self, conversation: list[Json]) -> None:
        for event in conversation:
            if event["type"] == "step/start":
                self._before_step()
            elif event["type"] == "assistant/message":
                self._count_request()
            self._session.append([event])
            if event["type"] == "system/message" and not self._state.meter.window:
                self._announce_window()
            elif event["type"] == "turn/end":
                self._when_idle()

    @property
    def budget(self) -> int:
        return self._window - self._reserve

    @property
    def line(self) -> int:
        return self._state.meter.gauge(self._state.surface.tokens, Settings(), self._facts).line or 0

    @property
    def host_threshold(self) -> int:
        return self._compaction.threshold(*self._state.meter.route, self._window, self._reserve) or 0

    def read_back(self) -> tuple[int, int]:
        """The characters of the original texts that left the context, and of those that read back exactly."""
        removed = readable = 0
        for node in self._state.surface.logged.values():
            event = self._session.log[node.seq]
            if node.on_surface or event["surfaceOp"] != "append":
                continue
            blocks = event["data"].get("message", event["data"])["content"]
            for part in node.parts:
                original = blocks[part.block]["arguments" if part.kind == "tool-call" else "text"]
                removed += len(original)
                readable += len(original) if self._read(part.ref) == original else 0
        return removed, readable

    def _read(self, ref: str) -> str | None:
        text = ""
        while True:
            arguments = {"ref": ref, "offset": len(text), "limit": MAX_PAGE}
            reply = self._session.ask(op="tool", name="shake_read", arguments=arguments)
            if reply.get("error"):
                return None
            page = json.loads(reply["text"])
            text += str(page["text"])
            if page["done"]:
                return text

    def _count_request(self) -> None:
        request, tally = list(self._state.surface), self.tally
        pairs = zip(self._previous, request, strict=False)
        prefix = [node for node, _ in takewhile(lambda pair: pair[0] is pair[1], pairs)]
        tokens, hit = total_tokens(request), total_tokens(prefix)
        tally.requests += 1
        tally.over_budget += tokens > self.budget
        tally.cache_breaks += len(prefix) < len(self._previous)
        tally.peak = max(tally.peak, tokens)
        tally.hit += hit
        tally.missed += tokens - hit
        self._previous = request

    def _before_step(self) -> None:
        if self._strategy is Strategy.PRUNER and self._state.used >= self.host_threshold > 0:
            self._prune()
        self._session.before_step()

    def _when_idle(self) -> None:
        argument = {Strategy.PLAIN: "", Strategy.DEEP: "deep"}.get(self._strategy)
        if argument is not None and self._state.used >= self.line and not self._session.replay.shakes.pending:
            self._session.shake(argument)

    def _prune(self) -> None:
        for node in list(self._state.surface):
            if node.message_id in self._pruned and not node.first_logged:
                seq = node.seq
                span = {"shadowedRange": {"start": seq, "end": seq}, "shadowedSeqs": [seq]}
                self._session.write(
                    {"type": "compaction/prune", "data": span | {"shadowedTokenCount": node.tokens}}
                )
                over = {"op": "replace", "startSeq": seq, "endSeq": seq}
                data = {"message": {"content": self._pruned[node.message_id]}}
                self._session.write(
                    {"type": "tool/result", "data": data, "surfaceOp": over, "sourceEventSeqs": [seq]}
                )

    def _announce_window(self) -> None:
        header = {"config": ROUTE | {"maxTokens": self._reserve}}
        self._session.write({"type": "request/header", "data": {"header": header, "reason": "initial"}})
        self._session.write({"type": "request/context", "data": ROUTE | {"contextWindow": self._window}})
