"""All that a replayed log tells us. Projections write it, and decisions only read it."""

from dataclasses import dataclass, field

from dsh_ebb.domain.conversation.inbox import Inbox
from dsh_ebb.domain.conversation.surface import Position, Surface
from dsh_ebb.domain.pressure.latches import REMINDER_RECORDS, Latches
from dsh_ebb.domain.pressure.ledger import Ledger
from dsh_ebb.domain.pressure.meter import Meter
from dsh_ebb.domain.pressure.windows import BudgetLearned
from dsh_ebb.domain.recall.catalog import Catalog
from dsh_ebb.domain.recall.index import RecallIndex
from dsh_ebb.domain.shake.lifecycle import SHAKE_RECORDS, Shakes
from dsh_ebb.domain.shake.pins import PIN_RECORDS, Pins
from dsh_ebb.domain.tiers.layout import Layout

RECORDS = (*SHAKE_RECORDS, *PIN_RECORDS, *REMINDER_RECORDS, BudgetLearned)
"""Every record that we write."""
AGGREGATES = (Shakes, Pins)
"""The streams of records that have rules of their own. The store loads these, and checks writes by them."""


@dataclass(slots=True)
class SessionState:
    position: Position = field(default_factory=Position)
    surface: Surface = field(default_factory=Surface)
    inbox: Inbox = field(default_factory=Inbox)
    recall: RecallIndex = field(default_factory=RecallIndex)
    layout: Layout = field(default_factory=Layout)
    meter: Meter = field(default_factory=Meter)
    latches: Latches = field(default_factory=Latches)
    ledger: Ledger = field(default_factory=Ledger)
    catalog: Catalog = field(init=False)

    def __post_init__(self) -> None:
        self.catalog = Catalog(self.recall, self.surface.workspace)

    @property
    def used(self) -> int:
        return self.meter.used(self.surface.tokens)
