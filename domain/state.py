"""All that a replayed log tells us, apart from the shake aggregate. Decisions only read it."""

from dataclasses import dataclass, field

from dsh_ebb.domain.inbox import Inbox
from dsh_ebb.domain.log.position import Position
from dsh_ebb.domain.log.surface import Surface
from dsh_ebb.domain.pressure import Pressure
from dsh_ebb.domain.recall.index import RecallIndex
from dsh_ebb.domain.tiers.latches import Latches
from dsh_ebb.domain.tiers.zones import Zones


@dataclass(slots=True)
class SessionState:
    position: Position = field(default_factory=Position)
    surface: Surface = field(default_factory=Surface)
    recall: RecallIndex = field(default_factory=RecallIndex)
    zones: Zones = field(default_factory=Zones)
    pressure: Pressure = field(default_factory=Pressure)
    latches: Latches = field(default_factory=Latches)
    inbox: Inbox = field(default_factory=Inbox)

    @property
    def used(self) -> int:
        return self.pressure.used(self.surface.tokens)
