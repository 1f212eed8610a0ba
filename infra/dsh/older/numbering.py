"""New seqs for the rows of a step that adds or drops some, and for whatever points at those rows."""

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.infra.dsh.rules import cited_seqs

_NOWHERE = -1
"""For a pointer to no earlier row. Left as it was, it might come to name some other row."""

_ENDS = ("start", "end", "startSeq", "endSeq")


class Numbering:
    def __init__(self) -> None:
        self._new_seqs: dict[int, int] = {}
        self._count = 0

    def add(self, row: Json) -> Json:
        """Number a row that the step made. What it points at has the new seqs already."""
        self._count += 1
        return row | {"seq": self._count - 1}

    def keep(self, row: Json) -> Json:
        """Number a row of the older log."""
        old_seq, row = row["seq"], self.add(row)
        if isinstance(operation := row.get("surfaceOp"), dict):
            row["surfaceOp"] = self._with_new_seqs(operation, *_ENDS)
        if isinstance(sources := row.get("sourceEventSeqs"), list):
            row["sourceEventSeqs"] = self._sources(sources, old_seq)
        if isinstance(data := row.get("data"), dict):
            row["data"] = self._data(row.get("type"), data)
        self._new_seqs[old_seq] = row["seq"]
        return row

    def _data(self, kind: object, data: Json) -> Json:
        match kind, data:
            case "compaction/prune" | "compaction/summary", {"shadowedRange": dict(ends)}:
                ends = self._with_new_seqs(ends, *_ENDS)
                return self._with_new_seqs(data, "shadowedSeqs") | {"shadowedRange": ends}
            case "image/offload", {"targets": list(targets)}:
                moved = [self._with_new_seqs(t, "seq") if isinstance(t, dict) else t for t in targets]
                return data | {"targets": moved}
            case "session/title" | "session/title-llm-request" | "command/done", _:
                return self._with_new_seqs(data, "messageSeqs", "sourceEventSeq")
        return data

    def _with_new_seqs(self, fields: Json, *keys: str) -> Json:
        return fields | {key: self._new(fields[key]) for key in keys if key in fields}

    def _new(self, seq: object) -> object:
        if isinstance(seq, list):
            return [self._new(member) for member in seq]
        return self._new_seqs.get(seq, _NOWHERE) if isinstance(seq, int) else seq

    def _sources(self, sources: list[int | list[int]], before: int) -> object:
        if any(isinstance(run, list) and len(run) != 2 for run in sources):
            return sources
        cited = cited_seqs(sources, before) or ()
        return [self._new_seqs[seq] for seq in sorted(cited) if seq in self._new_seqs]
