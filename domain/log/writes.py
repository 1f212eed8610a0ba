"""The events that we append, in the host's own shape."""

from collections.abc import Sequence
from dataclasses import dataclass

from dsh_ebb.domain.log import sources
from dsh_ebb.domain.log.digests import checksum_of
from dsh_ebb.domain.log.nodes import Node, digest_of_span, total_tokens
from dsh_ebb.domain.log.records import Record
from dsh_ebb.domain.model import Json

ID_PREFIX = "ebb-"
"""Of our compactions and of the messages that we put in the place of others."""


@dataclass(frozen=True, slots=True)
class OnThrow:
    """From here on in a batch: what to append, and to say, if the host refuses an append."""

    closers: tuple[Json | Record, ...] = ()
    text: str = ""


Batch = list[Json | Record | OnThrow]


def text_block(text: str) -> Json:
    return {"type": "text", "text": text}


def status_message(message_id: str, text: str) -> Json:
    source = {"kind": sources.PLUGIN_STATUS}
    return {"id": message_id, "role": "user", "content": [text_block(text)], "source": source}


def append_message(message: Json) -> Json:
    return {"type": "user/message", "data": message, "surfaceOp": "append"}


def rewrite_result(result: Node, content: list[Json]) -> list[Json]:
    """The shim takes all but `content` from the logged result; the rest is here for the guard."""
    message = {"id": result.message_id, "role": "tool", "content": content, "source": {"kind": "tool"}}
    return [_prune([result]), {"type": "tool/result", "data": {"message": message}, **_over([result])}]


def replace_span(span: Sequence[Node], content: list[Json], source: Json) -> list[Json]:
    return [_prune(span), _stand_in(span, content, source)]


def start_compaction(compaction_id: str, turn: int | None) -> Json:
    return {"type": "compaction/start", "data": {"compactionId": compaction_id, "turn": turn}}


def summarise_span(
    compaction_id: str, start_seq: int, span: Sequence[Node], summary: str, block: str, route: tuple[str, str]
) -> list[Json]:
    """The middle two events of the transaction that opens at `start_seq`."""
    data = {"compactionId": compaction_id, "summary": [text_block(summary)], **_price(span)}
    source = {"kind": sources.CHECKPOINT, "compactionId": compaction_id}
    return [
        {"type": "compaction/summary", "data": data | {"provider": route[0], "model": route[1]}},
        _stand_in(span, [text_block(block)], source, start_seq, start_seq + 1),
    ]


def end_compaction(compaction_id: str, turn: int | None, error: str = "") -> Json:
    data = {"compactionId": compaction_id, "turn": turn}
    return {"type": "compaction/end", "data": data | {"error": error} if error else data}


def stand_in_id(span: Sequence[Node]) -> str:
    """A span leaves the surface once, so its checksum makes a unique id, and one that can be verified."""
    return ID_PREFIX + checksum_of(digest_of_span(span))


def _price(span: Sequence[Node]) -> Json:
    return {
        "shadowedRange": {"start": span[0].seq, "end": span[-1].seq},
        "shadowedSeqs": [node.seq for node in span],
        "shadowedTokenCount": total_tokens(span),
    }


def _prune(span: Sequence[Node]) -> Json:
    return {"type": "compaction/prune", "data": _price(span)}


def _over(span: Sequence[Node], *also_cited: int) -> Json:
    return {
        "surfaceOp": {"op": "replace", "startSeq": span[0].seq, "endSeq": span[-1].seq},
        "sourceEventSeqs": [*also_cited, *(node.seq for node in span)],
    }


def _stand_in(span: Sequence[Node], content: list[Json], source: Json, *also_cited: int) -> Json:
    message = {"id": stand_in_id(span), "role": "user", "content": content, "source": source}
    return {"type": "user/message", "data": message, **_over(span, *also_cited)}
