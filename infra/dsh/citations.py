"""Which messages a replacement cites, and which tool each came from, known without reading any text."""

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.infra.dsh.rules import cited_seqs


class Citations:
    def __init__(self) -> None:
        self._tool_by_call: dict[str, str] = {}
        self._tool_by_seq: dict[int, str] = {}

    def note(self, row: Json) -> None:
        """Take each row in turn. Only its seq need have been checked."""
        if "surfaceOp" not in row and row.get("type") != "tool/call":
            return
        match row:
            case {"surfaceOp": {"startSeq": int(rewritten)}, "type": "tool/result"}:
                # By seq, because a later call may have used the same id.
                self._tool_by_seq[row["seq"]] = self._tool_by_seq.get(rewritten, "")
            case {"data": {"callId": str(call_id), "name": str(tool)}}:
                self._tool_by_call[call_id] = tool
            case {"data": {"message": {"toolCallId": str(call_id)}}}:
                self._tool_by_seq[row["seq"]] = self._tool_by_call.pop(call_id, "")
            case _:
                self._tool_by_seq[row["seq"]] = ""

    def of(self, seq: int, sources: list[int | tuple[int, int]]) -> dict[int, str]:
        cited = sorted(cited_seqs(sources, before=seq) or ())
        return {source: self._tool_by_seq[source] for source in cited if source in self._tool_by_seq}
