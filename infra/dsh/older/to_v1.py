"""Format 0 to 1. The earliest builds logged messages and compactions without ids, and under other names."""

from collections.abc import Iterator

from dsh_ebb.domain.base.frozen import Json

_RENAMED = {f"compact/{name}": f"compaction/{name}" for name in ("start", "summary", "end", "prune")}


def to_v1(rows: Iterator[Json], session: str) -> Iterator[Json]:
    return _with_message_ids(_with_compaction_ids(map(_renamed, rows), session), session)


def _renamed(row: Json) -> Json:
    match row:
        case {"type": "steering/message", "data": dict(data)}:
            return row | {"type": "user/message", "data": data.get("message", _without(data, "turn"))}
        case {"type": str(kind)} if kind in _RENAMED:
            return row | {"type": _RENAMED[kind]}
    return row


def _with_compaction_ids(rows: Iterator[Json], session: str) -> Iterator[Json]:
    running: Json = {}
    for row in rows:
        match row:
            case {"type": "compaction/start", "data": dict(data)}:
                made_up = f"legacy-compaction:{session}:{row['seq']}"
                running = {"compactionId": data.get("compactionId", made_up)}
                yield row | {"data": running | data}
            case {"type": "compaction/summary" | "compaction/end", "data": dict(data)}:
                yield row | {"data": running | data}
            case {"type": "user/message", "data": {"source": {"plugin": "compact"} as source} as data}:
                yield row | {"data": {**data, "source": {**running, **source}}}
            case _:
                yield row
        if row.get("type") in ("compaction/end", "session/end-seed"):
            running = {}


def _with_message_ids(rows: Iterator[Json], session: str) -> Iterator[Json]:
    result_ids: dict[int, str] = {}
    for row in rows:
        message_id = f"legacy-message:{session}:{row.get('seq')}"
        match row:
            case {"type": "tool/result", "surfaceOp": {"start": int(rewritten)}}:
                message_id = result_ids.get(rewritten, message_id)  # A pruned result keeps its id.
        data = row.get("data")
        named = row | {"data": _as_message(row.get("type"), data, message_id)} if data else row
        match named:
            case {"type": "tool/result", "data": {"message": {"id": str(result_id)}}}:
                result_ids[row["seq"]] = result_id
        yield named


def _as_message(kind: object, data: Json, message_id: str) -> Json:
    """A row's data, with the loose fields of an early message gathered into one."""
    match kind, data:
        case _, {"message": _} | {"id": _}:
            return data
        case "user/message", {"content": _, "source": _}:
            return data | {"id": message_id, "role": "user"}
        case "assistant/message", {"content": content, "provenance": dict(model)}:
            message = {"role": "assistant", "content": content, "source": model | {"kind": "model"}}
        case "tool/result", {"callId": call, "content": content, "isError": is_error}:
            result = {"type": "tool-result", "toolCallId": call, "content": content, "isError": is_error}
            message = {"role": "user", "content": [result], "source": {"kind": "tool", "callId": call}}
        case _:
            return data
    rest = _without(data, "content", "provenance", "callId", "isError")
    return rest | {"message": message | {"id": message_id}}


def _without(data: Json, *keys: str) -> Json:
    return {key: value for key, value in data.items() if key not in keys}
