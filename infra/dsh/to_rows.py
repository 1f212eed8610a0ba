"""From our edits to the rows that DSH appends."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import assert_never

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.base.records import Record
from dsh_ebb.domain.conversation.edits import (
    AbandonSummary,
    AppendNotice,
    Edit,
    IfRefused,
    ReplaceSpan,
    RewriteResult,
    Summarise,
)
from dsh_ebb.domain.conversation.nodes import Node, Origin, digest_of_span, total_tokens
from dsh_ebb.domain.conversation.refs import checksum_of
from dsh_ebb.domain.conversation.surface import Position
from dsh_ebb.infra.dsh import rows
from dsh_ebb.infra.store import RecordStore


@dataclass(frozen=True, slots=True)
class Recovery:
    """What follows if DSH refuses an append."""

    closers: Sequence[Json]
    """Rows that close whatever the batch had opened."""
    summarised: Sequence[int]
    """The tiers whose summaries are in the log by then."""


@dataclass(frozen=True, slots=True)
class Write:
    row: Json
    recovery: Recovery | None
    """It holds from this row on, until a later row brings another."""


def writes_for(edits: Sequence[Edit], position: Position, store: RecordStore) -> list[Write]:
    saved = iter(store.save([edit for edit in edits if isinstance(edit, Record)]))
    batch = _Batch(position)
    for edit in edits:
        match edit:
            case Record():
                batch.add(record_row(*next(saved)))
            case IfRefused():
                batch.close_with(*(record_row(record.name, record.to_json()) for record in edit.records))
            case RewriteResult():
                batch.add(_count([edit.result]), _rewritten_result(edit))
            case ReplaceSpan():
                batch.add(_count(edit.span), _stand_in(edit.span, edit.text, _source_of(edit)))
            case Summarise():
                batch.summarise(edit)
            case AbandonSummary():
                batch.add(_end_of_summary(edit.summary_id, edit.turn, error="the transaction was left open"))
            case AppendNotice():
                batch.add({"type": "user/message", "data": notice(edit.id, edit.text), "surfaceOp": "append"})
            case _:
                assert_never(edit)
    return batch.writes


def record_row(name: str, fields: object) -> Json:
    return {"type": rows.RECORD_PREFIX + name, "data": fields}


def notice(message_id: str, text: str) -> Json:
    return {
        "id": message_id,
        "role": "user",
        "content": [_text(text)],
        "source": {"kind": rows.PLUGIN_STATUS},
    }


def stand_in_id(span: Sequence[Node]) -> str:
    """A span leaves the surface only once, so its checksum makes an id that is unique and can be verified."""
    return rows.ID_PREFIX + checksum_of(digest_of_span(span))


class _Batch:
    def __init__(self, position: Position) -> None:
        self.writes: list[Write] = []
        self._position = position
        self._summarised: tuple[int, ...] = ()
        self._recovery: Recovery | None = Recovery((), ())

    def add(self, *new_rows: Json) -> None:
        for row in new_rows:
            self.writes.append(Write(row, self._recovery))
            self._recovery = None

    def close_with(self, *closers: Json) -> None:
        self._recovery = Recovery(closers, self._summarised)

    def summarise(self, edit: Summarise) -> None:
        """A transaction of four rows. Its id names the tier, which is how replay knows the block's."""
        prefix = rows.CORRECTION_ID_PREFIX if edit.is_correction else rows.ID_PREFIX
        summary_id, turn = f"{prefix}{edit.operation_id}-l{edit.source_tier}", self._position.open_turn
        owner, start = {"compactionId": summary_id}, self._position.next_seq + len(self.writes)
        abort = _end_of_summary(summary_id, turn, error="the host refused an append")
        provider, model = edit.route
        facts = {"summary": [_text(edit.summary)], "provider": provider, "model": model}
        self.close_with()
        self.add({"type": "compaction/start", "data": owner | {"turn": turn}})
        self.close_with(abort)
        self.add(
            {"type": "compaction/summary", "data": owner | _count(edit.span)["data"] | facts},
            _stand_in(edit.span, edit.block, {"kind": rows.CHECKPOINT} | owner, start, start + 1),
        )
        self._summarised += (edit.source_tier,)
        self.close_with(abort)
        self.add(_end_of_summary(summary_id, turn))


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _count(span: Sequence[Node]) -> Json:
    data = {
        "shadowedRange": {"start": span[0].seq, "end": span[-1].seq},
        "shadowedSeqs": [node.seq for node in span],
        "shadowedTokenCount": total_tokens(span),
    }
    return {"type": "compaction/prune", "data": data}


def _over(span: Sequence[Node], *also_cited: int) -> Json:
    return {
        "surfaceOp": {"op": "replace", "startSeq": span[0].seq, "endSeq": span[-1].seq},
        "sourceEventSeqs": [*also_cited, *(node.seq for node in span)],
    }


def _rewritten_result(edit: RewriteResult) -> Json:
    """The shim takes all but `content` from the logged result. The rest is here for the guard."""
    result = edit.result
    content = [a.logged | ({"offloaded": True} if a.is_offloaded else {}) for a in result.attachments]
    for block, text in sorted(edit.texts.items()):
        content.insert(block, _text(text))
    message = {"id": result.message_id, "role": "tool", "content": content, "source": {"kind": "tool"}}
    return {"type": "tool/result", "data": {"message": message}, **_over([result])}


def _source_of(edit: ReplaceSpan) -> Json:
    if edit.origin is Origin.CALL_NOTE:
        return {"kind": rows.CALL_NOTE, "v": 1}
    if edit.origin is Origin.RESTORED:
        return {"kind": rows.RESTORED, "v": 2, "quotes": list(edit.quotes)}
    # The regions stay with the excerpt, so that reading a code block back needs no record.
    return {"kind": rows.EXCERPT, "v": 1, "regions": [region.to_json() for region in edit.regions]}


def _stand_in(span: Sequence[Node], text: str, source: Json, *also_cited: int) -> Json:
    message = {"id": stand_in_id(span), "role": "user", "content": [_text(text)], "source": source}
    return {"type": "user/message", "data": message, **_over(span, *also_cited)}


def _end_of_summary(summary_id: str, turn: int | None, error: str = "") -> Json:
    data = {"compactionId": summary_id, "turn": turn}
    return {"type": "compaction/end", "data": data | {"error": error} if error else data}
