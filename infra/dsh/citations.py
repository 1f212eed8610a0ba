"""Which messages a replacement cites, and which tool each came from, known without reading any text."""

from collections.abc import Iterator

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.infra.dsh.rules import cited_seqs


class Citations:
    def __init__(self) -> None:
        self._tool_by_call: dict[str, str] = {}
        self._tool_by_seq: dict[int, str] = {}

    def note(self, row: Json) -> None:
        """Take each row in turn. Only its seq need have been checked."""
        if "surfaceOp" not in row:
            return
        match row:
            case {"surfaceOp": {"startSeq": int(rewritten)}, "type": "tool/result"}:
                # By seq, because a later call may have used the same id.
                self._tool_by_seq[row["seq"]] = self._tool_by_seq.get(rewritten, "")
            case {"type": "assistant/message", "data": {"message": {"content": list(blocks)}}}:
                # Not from `tool/call` rows, whose data the shim does not send.
                self._tool_by_call.update(_calls_in(blocks))
                self._tool_by_seq[row["seq"]] = ""
            case {"data": {"message": {"toolCallId": str(call_id)}}}:
                self._tool_by_seq[row["seq"]] = self._tool_by_call.pop(call_id, "")
            case _:
                self._tool_by_seq[row["seq"]] = ""

    def of(self, seq: int, sources: list[int | tuple[int, int]]) -> dict[int, str]:
        cited = sorted(cited_seqs(sources, before=seq) or ())
        return {source: self._tool_by_seq[source] for source in cited if source in self._tool_by_seq}


def _calls_in(blocks: list[object]) -> Iterator[tuple[str, str]]:
    for block in blocks:
        match block:
            case {"type": "tool-call", "id": str(call_id), "name": str(tool)}:
                yield call_id, tool
