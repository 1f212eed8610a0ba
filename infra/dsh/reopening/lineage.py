"""Rules that depend on where a fork leaves its parent, which is known only at the end of the log."""

from collections.abc import Iterator
from typing import Literal, Self

from pydantic import model_validator

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.infra.dsh.reopening.shape import Count, Name, Shape, require
from dsh_ebb.infra.dsh.rows import LOG_FORMAT, Header


class _Delivery(Shape):
    through_seq: Count
    session_id: Name


class _Child(Shape):
    version: Literal[0, 1, 2]
    child_id: str
    child_created_at: Count
    mode: Literal["continuable", "one-shot", "external", "unknown"]
    label: str = ""

    @model_validator(mode="after")
    def _fits_its_version(self) -> Self:
        modes = {0: ("continuable", "one-shot"), 1: ("continuable", "one-shot", "unknown"), 2: ("external",)}
        require(self.mode in modes[self.version], "this version has no such mode")
        require(self.mode != "continuable" or "label" in self.model_fields_set, "the child has no label")
        return self


class Lineage:
    def __init__(self, header: Header) -> None:
        self._header = header
        self._forked = False
        self._children: set[str] = set()
        self._unless_inherited: list[tuple[int, str]] = []

    def admit(self, row: Json) -> str | None:
        data = row["data"]
        match row["type"]:
            case "session/end-seed" if data.get("inherited") is True:
                self._forked = True
                self._children.clear()
                self._unless_inherited.clear()
                return None if self._header.is_seeded else "the header says that the session is no fork"
            case "session-log-deepseek/delivery-accepted" if data.get("sessionFormatVersion") == LOG_FORMAT:
                return _Delivery.fault_in(data) or self._deliver(row)
            case "subagent/catalog":
                if fault := _Child.fault_in(data) or self._list_child(data["childId"]):
                    self._unless_inherited.append((row["seq"], f"subagent/catalog: {fault}"))
        return None

    def conclude(self) -> Iterator[tuple[int, str]]:
        yield from self._unless_inherited
        if self._header.is_seeded and not self._forked:
            yield 0, "the header says that the session is a fork, but no event marks where it begins"

    def _deliver(self, row: Json) -> str | None:
        if row["data"]["sessionId"] != self._header.id:
            self._unless_inherited.append((row["seq"], f"{row['type']}: it names another session"))
        return "it covers later events" if row["data"]["throughSeq"] >= row["seq"] else None

    def _list_child(self, child: str) -> str | None:
        listed = child in self._children
        self._children.add(child)
        return "the child is listed already" if listed else None
