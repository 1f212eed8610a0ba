"""The guard refuses each write that the host accepts live and then chokes on."""

import pytest

from dsh_ebb.domain.errors import IllegalWriteError
from dsh_ebb.domain.log import writes
from dsh_ebb.domain.log.guard import check_batch
from dsh_ebb.infra.replay import Replay
from tests.support.script import ROUTE, Script, Use, text

NOTE = [text("note")]
OURS = {"kind": "dsh-ebb-excerpt"}


class Log:
    def __init__(self, in_turn=True):
        script = Script().turn("Go.", Use("output"))
        self.state = Replay("s", (script.begin("Again.") if in_turn else script).rows).state
        self.head, self.prompt, self.call, self.result, self.answer = self.state.surface

    def check(self, batch):
        check_batch(batch, self.state.position, self.state.surface)

    def transaction(self, turn=2):
        span, seq = [self.prompt, self.call, self.result], self.state.position.next_seq
        middle = writes.summarise_span("c", seq, span, "summary", "block", tuple(ROUTE.values()))
        return [writes.start_compaction("c", turn), *middle, writes.end_compaction("c", turn)]

    def excerpt(self, *span, source=OURS, content=NOTE):
        return writes.replace_span(span or [self.call, self.result], content, source)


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
    busy.check(writes.rewrite_result(busy.result, NOTE))
    with pytest.raises(IllegalWriteError, match="outside a turn"):
        idle.check(writes.rewrite_result(idle.result, NOTE))


def test_no_message_comes_before_the_system_prompt():
    state = Replay("s", Script().begin("Go.").rows).state
    with pytest.raises(IllegalWriteError, match="no system prompt yet"):
        check_batch(
            [writes.append_message(writes.status_message("id", "text"))], state.position, state.surface
        )
