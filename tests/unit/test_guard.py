"""The guard refuses each write that the host accepts live and then chokes on."""

import pytest

from dsh_ebb.domain.base.errors import IllegalWriteError
from dsh_ebb.domain.conversation.edits import AppendNotice, ReplaceSpan, RewriteResult, Summarise
from dsh_ebb.domain.conversation.nodes import Origin
from dsh_ebb.infra.dsh.guard import check_batch
from dsh_ebb.infra.dsh.rows import Header
from dsh_ebb.infra.dsh.to_rows import writes_for
from dsh_ebb.infra.replay import Replay
from tests.support.script import ROUTE, Script, Use, text

NOTE = [text("note")]


class Log:
    def __init__(self, in_turn=True):
        script = Script().turn("Go.", Use("output"))
        self.replay = Replay((script.begin("Again.") if in_turn else script).rows)
        self.state = self.replay.state
        self.head, self.prompt, self.call, self.result, self.answer = self.state.surface

    def check(self, batch):
        check_batch(batch, Header(), self.state.position, self.state.surface)

    def rows(self, edit):
        return [write.row for write in writes_for([edit], self.state.position, self.replay.store)]

    def transaction(self, turn=2):
        span = [self.prompt, self.call, self.result]
        return changed(
            self.rows(Summarise("c", 0, span, "summary", "block", tuple(ROUTE.values()))), 0, turn=turn
        )

    def excerpt(self, *span, **fields):
        return changed(
            self.rows(ReplaceSpan(span or [self.call, self.result], "note", Origin.EXCERPT)), 1, **fields
        )


def changed(batch, index, **fields):
    return [
        write | {"data": write["data"] | fields} if at == index else write for at, write in enumerate(batch)
    ]


BAD_BATCHES = {
    "separates a tool call": lambda log: log.excerpt(log.call),
    "separates a tool call from its result": lambda log: log.excerpt(log.result, log.answer),
    "covers the system prompt": lambda log: log.excerpt(log.head),
    "only through a summary": lambda log: log.excerpt(log.prompt),
    "we never write": lambda log: [{"type": "ebb/custom", "data": {}}],
    "never write this type": lambda log: [{"type": "turn/end", "data": {}}],
    "`plugin` is retired": lambda log: log.excerpt(source={"kind": "plugin"}),
    "lacks an id": lambda log: changed(log.excerpt(), 1, id=""),
    "is empty": lambda log: log.excerpt(content=[]),
    "not the host's estimate": lambda log: changed(log.excerpt(), 0, shadowedTokenCount=10**6),
    "not a stretch": lambda log: changed(log.excerpt(), 0, shadowedSeqs=[log.result.seq, log.call.seq]),
    "another range": lambda log: [log.excerpt()[0], log.excerpt(log.answer)[1]],
    "no price before it": lambda log: log.excerpt()[1:],
    "does not cite": lambda log: [log.excerpt()[0], log.excerpt()[1] | {"sourceEventSeqs": [log.call.seq]}],
    "already replaced": lambda log: log.excerpt() * 2,
    "outside its transaction": lambda log: log.excerpt(
        source={"kind": "compact-checkpoint", "compactionId": "c"}
    ),
    "in an open transaction": lambda log: log.transaction()[1:],
    "name the open turn": lambda log: log.transaction(turn=None),
    "another transaction is open": lambda log: log.transaction()[:1] + log.transaction(),
    "without a summary": lambda log: log.transaction()[::3],
    "leaves a price or a transaction open": lambda log: log.transaction()[:3],
    "outside a step": lambda log: [
        {
            "type": "assistant/message",
            "data": {
                "message": {"id": "a", "role": "assistant", "content": NOTE, "source": {"kind": "model"}}
            },
            "surfaceOp": "append",
        }
    ],
}


@pytest.mark.parametrize(("reason", "batch"), BAD_BATCHES.items())
def test_a_bad_batch_is_refused_and_changes_nothing(reason, batch):
    log = Log()
    position = repr(log.state.position)
    with pytest.raises(IllegalWriteError, match=reason):
        log.check(batch(log))
    assert repr(log.state.position) == position
    log.check(log.transaction() + log.excerpt(log.answer))


def test_a_result_is_rewritten_only_inside_a_turn():
    busy, idle = Log(), Log(in_turn=False)
    busy.check(busy.rows(RewriteResult(busy.result, {0: "note"})))
    with pytest.raises(IllegalWriteError, match="outside a turn"):
        idle.check(idle.rows(RewriteResult(idle.result, {0: "note"})))


def test_no_message_comes_before_the_system_prompt():
    with pytest.raises(IllegalWriteError, match="no system prompt yet"):
        Replay(Script().begin("Go.").rows).writes([AppendNotice("id", "text")])
