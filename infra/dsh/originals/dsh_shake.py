"""dsh-shake's state, turned into our records and refs, so that nothing else has to know of it.

dsh-shake logs its whole state in each control message: the open request, and how the last one stands.
"""

import hashlib
from typing import Literal

from pydantic import NonNegativeInt, ValidationError

from dsh_ebb.domain.audit import Status
from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.base.text import utf16
from dsh_ebb.domain.conversation.nodes import Node, PartKind
from dsh_ebb.domain.conversation.regions import Region
from dsh_ebb.domain.recall.index import Text
from dsh_ebb.domain.settings import Settings
from dsh_ebb.domain.shake.lifecycle import (
    Cancelled,
    Completed,
    Failed,
    Scheduled,
    ShakeRecord,
    Shakes,
    Started,
    Trigger,
)
from dsh_ebb.domain.shake.plans import Mode, Policy
from dsh_ebb.domain.state import SessionState
from dsh_ebb.infra.dsh.originals.bookkeeping import Bookkeeping
from dsh_ebb.infra.store import RecordStore


class _Region(Frozen):
    """Its range is in UTF-16 units, and its checksum is a SHA-256 of them."""

    event_seq: int
    message_id: str
    block_index: int
    start: NonNegativeInt
    end: NonNegativeInt
    checksum: str

    def text_in(self, node: Node) -> Text | None:
        """None unless the message holds exactly this text."""
        for part in node.parts if node.message_id == self.message_id else ():
            if part.block == self.block_index and part.kind is PartKind.TEXT:
                units = utf16(part.text)
                before, inside = units[: 2 * self.start], units[2 * self.start : 2 * self.end]
                if self.checksum == f"sha256:{hashlib.sha256(inside).hexdigest()}":
                    start = _code_points(before)
                    return Text(node, part, start, start + _code_points(inside))
        return None


class _Policy(Frozen):
    protected_tokens: int = 4000
    protected_tools: tuple[str, ...] = ("skill",)


class _Request(Frozen):
    operation_id: str
    request_seq: int
    policy: _Policy
    regions: tuple[_Region, ...]


class _Result(Frozen):
    operation_id: str
    status: Literal["executing", "completed", "cancelled", "failed"]


class _Control(Frozen):
    schema_version: Literal[1]
    current: _Request | None
    last_result: _Result | None


class DshShakeUpcaster:
    def __init__(self, store: RecordStore, state: SessionState) -> None:
        self._store, self._state = store, state
        self._requests: set[str] = set()
        self.altered: list[int] = []
        """The seqs of messages that no longer match the checksum that dsh-shake took."""

    def follow(self, event: Bookkeeping) -> None:
        try:
            control = _Control.model_validate(event.source)
        except ValidationError:
            self._store.observe("", event.seq, event.time, None)  # The store notes it as unreadable.
            return
        for record in self._records(control):
            self._store.observe(record.name, event.seq, event.time, record.to_json())

    def _records(self, control: _Control) -> list[ShakeRecord]:
        pending, request, result = self._store.load(Shakes).pending, control.current, control.last_result
        if request and request.operation_id not in self._requests:
            self._requests.add(request.operation_id)
            scheduled = self._scheduled(request)
            return [] if pending else [scheduled]
        if not pending or not result or result.operation_id != pending.id:
            return []
        start: list[ShakeRecord] = [Started(id=pending.id)] if pending.phase is Status.SCHEDULED else []
        if result.status == "cancelled":
            return [Cancelled(id=pending.id) if start else Failed(id=pending.id)]
        if result.status == "failed":
            return [*start, Failed(id=pending.id)]
        # dsh-shake calls an operation completed one message before it lets go of the request.
        return [*start, Completed(id=pending.id)] if result.status == "completed" and not request else start

    def _scheduled(self, request: _Request) -> Scheduled:
        regions = []
        for number, region in enumerate(request.regions):
            node = self._state.surface.logged.get(region.event_seq)
            if node and (found := region.text_in(node)):
                ref = f"shake:1:{request.operation_id}:{request.request_seq}:{number}"
                self._state.recall.older_refs[ref] = found
                regions.append(Region.within(found.part, found.part.text, found.start, found.end))
            else:
                self.altered.append(region.event_seq)
        return Scheduled(
            id=request.operation_id,
            mode=Mode.PLAIN,
            trigger=Trigger.ADOPTED,
            policy=Policy.of(Settings()).model_copy(update=dict(request.policy)),
            expected_tokens=None,
            regions=tuple(regions),
        )


def _code_points(units: bytes) -> int:
    return len(units.decode("utf-16-le", "surrogatepass"))
