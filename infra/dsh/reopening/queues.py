"""Each change to the inbox fits the queue as it stands, and no message waits twice."""

from collections import Counter

from dsh_ebb.domain.base.frozen import Json


class Queues:
    def __init__(self) -> None:
        self._queues: dict[str, list[str]] = {}
        self._waiting: Counter[str] = Counter()

    def admit(self, row: Json) -> str | None:
        if row["type"] != "agent/inbox/spliced":
            return None
        data = row["data"]
        queue = self._queues.setdefault(data["target"], [])
        start, end = data["start"], data["start"] + (data.get("removedCount") or 0)
        fits, inserted = end <= len(queue), [repr(message.get("id")) for message in data["inserted"]]
        self._waiting.subtract(queue[start:end])
        self._waiting.update(inserted)
        queue[start:end] = inserted
        if not fits:
            return "the change reaches past the end of the queue"
        return "the message is queued already" if any(self._waiting[key] > 1 for key in inserted) else None
