"""The engine in this process, with a list standing in for the host's log and the shim."""

from collections.abc import Iterable

from dsh_ebb.domain.base.errors import EbbError
from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.pressure.host import HostFacts
from dsh_ebb.engine.service import Engine


class InProcessSession:
    def __init__(self, config: Json, facts: HostFacts, engine: Engine | None = None, key: int = 1) -> None:
        self.log: list[Json] = []
        self._engine = engine or Engine()
        self._about = {"id": 1, "session": key, "config": config, "facts": facts}
        self._key = key
        self.replay = self._engine.replay_of(key)

    def append(self, events: Iterable[Json]) -> None:
        rows = [event | {"seq": seq, "time": 0} for seq, event in enumerate(events, len(self.log))]
        self.log += rows
        self._engine.handle({"op": "events", "session": self._key, "events": rows})

    def ask(self, **request: object) -> Json:
        return self._engine.handle(request | self._about | {"seq": len(self.log)}) or {}

    def exchange(self, **request: object) -> Json:
        """Ask, and append what the engine wants written. A refusal is quick, so it must not be timed."""
        reply = self.ask(**request)
        if reply.get("error"):
            raise EbbError(f"The engine refused {request}: {reply['text']}")
        for write in reply.get("writes", ()):
            self.write(write)
        return reply

    def before_step(self) -> None:
        while self.exchange(op="step").get("again"):
            pass

    def shake(self, argument: str = "") -> Json:
        return self.exchange(op="command", name="shake", input=argument, idle=True)

    def write(self, write: Json) -> None:
        """As in the shim, a rewritten result takes all but its content from the original."""
        if write["type"] == "tool/result":
            original = self.log[write["surfaceOp"]["startSeq"]]["data"]
            message = original["message"] | {"content": write["data"]["message"]["content"]}
            write = write | {"data": original | {"message": message}}
        self.append([write])

    def close(self) -> None:
        self._engine.handle({"op": "close", "session": self._key})
