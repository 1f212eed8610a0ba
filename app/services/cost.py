"""What sessions have used, and what their input would have cost under each `auto` mode."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from dsh_ebb.domain.base.errors import RefusedError, UnreadableLogError
from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.conversation.events import Usage
from dsh_ebb.domain.pressure.host import HostFacts
from dsh_ebb.domain.settings import Settings
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.dsh.recording import Recording
from dsh_ebb.services.rerun import Rerun, Tally

ASSUMED_WINDOW = 1_000_000
LEAST_WINDOW = 8000
MODES: dict[str, bool | str] = {"false": False, "rescue": "rescue", "true": True, "lean": "lean"}


@dataclass
class BadCostOptionError(RefusedError):
    option: str
    least: int


class LoggedUsage(Frozen):
    """As the providers reported it."""

    requests: int
    unreported: int
    """Requests for which the log has no usage."""
    input_tokens: int
    """Not from the cache."""
    cache_read_tokens: int
    output_tokens: int


class ModeCost(Frozen):
    """In tokens by DSH's estimate."""

    cost: int
    """Of the input, where a cached token costs 1."""
    relative: float
    """To the cost with `auto: false`."""
    missed: int
    hit: int
    mean_context: int
    peak_context: int
    shakes: int
    rereads: int
    over_budget: int
    """Requests that would not have fitted. DSH would have summarised before them, which is not simulated."""


class Cost(Frozen):
    sessions: int
    cache_price_ratio: float
    logged: LoggedUsage
    modes: dict[str, ModeCost]
    assumed_window: int
    """How many sessions have no window in their log, and were given one of a million tokens."""
    unreadable: list[dict[str, str]]


def cost_of(
    logs: Iterable[LogFile], settings: Settings, window: int | None, on_unreadable: Callable[[Exception], str]
) -> Cost:
    """A fork counts only its own requests. `on_unreadable` words the failure, or raises it."""
    if window is not None and window < LEAST_WINDOW:
        raise BadCostOptionError("window", LEAST_WINDOW)
    usage: list[Usage | None] = []
    tallies: list[dict[str, Tally]] = []
    unreadable, assumed = [], 0
    for log in logs:
        try:
            with log.naming_errors():
                recording = Recording.of(log.rows(), log.header, log.damage)
                is_assumed = not (window or recording.has_window)
                tallies.append(_tallies(recording, settings, ASSUMED_WINDOW if is_assumed else window))
        except UnreadableLogError as error:
            unreadable.append({"path": str(log.path), "problem": on_unreadable(error)})
            continue
        own = list(recording.own_usage())
        usage += own
        assumed += is_assumed and bool(own)
    ratio = settings.cache_price_ratio
    baseline = sum(by_mode["false"].bill.cost(ratio) for by_mode in tallies)
    return Cost(
        sessions=len(tallies),
        cache_price_ratio=ratio,
        logged=_logged(usage),
        modes={mode: _total([by_mode[mode] for by_mode in tallies], ratio, baseline) for mode in MODES},
        assumed_window=assumed,
        unreadable=unreadable,
    )


def unattended(settings: Settings, mode: bool | str) -> Settings:
    """With this mode for every model, and no reminders, which a recorded model could not answer."""
    return settings.for_all_models(auto=mode, notice=settings.notice.model_copy(update={"enabled": False}))


def lean_against_none(log: LogFile, settings: Settings) -> float:
    """The input cost of one session under `lean`, where 1 is its cost with no automatic shake."""
    with log.naming_errors():
        recording = Recording.of(log.rows(), log.header)
    window = None if recording.has_window else ASSUMED_WINDOW
    lean, none = (
        _rerun(recording, settings, window, mode).tally.bill.cost(settings.cache_price_ratio)
        for mode in ("lean", "false")
    )
    return lean / none if none else 1


def _rerun(recording: Recording, settings: Settings, window: int | None, mode: str) -> Rerun:
    again = Rerun(recording, unattended(settings, MODES[mode]), HostFacts(), window)
    deque(again.run(), maxlen=0)
    again.replay.release()
    return again


def _tallies(recording: Recording, settings: Settings, window: int | None) -> dict[str, Tally]:
    rerun = partial(_rerun, recording, settings, window)
    untouched = rerun("false")
    # Below the line, only lean does anything.
    acting = ["rescue", "true", "lean"] if untouched.has_reached_line else ["lean"]
    return {mode: (rerun(mode) if mode in acting else untouched).tally for mode in MODES}


def _logged(usage: list[Usage | None]) -> LoggedUsage:
    reported = list(filter(None, usage))
    return LoggedUsage(
        requests=len(usage),
        unreported=len(usage) - len(reported),
        input_tokens=sum(request.missed for request in reported),
        cache_read_tokens=sum(request.hit for request in reported),
        output_tokens=sum(request.output for request in reported),
    )


def _total(tallies: list[Tally], ratio: float, baseline: float) -> ModeCost:
    cost = sum(tally.bill.cost(ratio) for tally in tallies)
    missed, hit = sum(t.bill.missed for t in tallies), sum(t.bill.hit for t in tallies)
    return ModeCost(
        cost=round(cost),
        relative=round(cost / baseline, 3) if baseline else 1,
        missed=missed,
        hit=hit,
        mean_context=(missed + hit) // max(1, sum(tally.requests for tally in tallies)),
        peak_context=max((tally.peak for tally in tallies), default=0),
        shakes=sum(tally.cache_breaks for tally in tallies),
        rereads=sum(tally.rereads for tally in tallies),
        over_budget=sum(tally.over_budget for tally in tallies),
    )
