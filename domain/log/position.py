"""Where the log stands: what is open at its end."""

from dataclasses import dataclass

from dsh_ebb.domain.log.events import (
    CompactionEnded,
    CompactionStarted,
    Event,
    SeedEnded,
    SpanPriced,
    StepEnded,
    StepStarted,
    TurnEnded,
    TurnStarted,
)


@dataclass(slots=True)
class Position:
    next_seq: int = 0
    last_turn: int = 0
    in_turn: bool = False
    last_step: int = 0
    in_step: bool = False
    compaction: CompactionStarted | None = None
    summarised: bool = False
    priced: SpanPriced | None = None
    """Holds for one event: a replacement that follows must cover exactly this span."""

    @property
    def open_turn(self) -> int | None:
        return self.last_turn if self.in_turn else None

    def advance(self, event: Event) -> None:
        self.next_seq = event.seq + 1
        self.priced = None
        match event:
            case StepStarted():
                self.last_step, self.in_step = event.step, True
            case StepEnded():
                self.in_step = False
            case TurnStarted():
                self.last_turn, self.in_turn, self.last_step = event.turn, True, 0
            case TurnEnded():
                self.in_turn = False
            case SpanPriced():
                self.priced = event
                self.summarised |= event.is_summary
            case CompactionStarted():
                self.compaction, self.summarised = event, False
            case CompactionEnded() | SeedEnded():
                self.compaction = None
