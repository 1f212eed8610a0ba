"""All that a report shows, from one replay. Conversation text is let in or kept out here, and only here."""

from dataclasses import dataclass, field

from dsh_ebb.domain.facts import HostFacts
from dsh_ebb.domain.log.events import MessageLogged, parse_event
from dsh_ebb.domain.operations import Operation
from dsh_ebb.domain.settings import Settings
from dsh_ebb.domain.tiers.offers import Offers
from dsh_ebb.domain.tiers.survey import ContextMap, survey
from dsh_ebb.infra.logfile import LogFile
from dsh_ebb.infra.replay import Replay
from dsh_ebb.projections.timeline import Timeline


@dataclass(frozen=True)
class Words:
    title: str = ""
    workspace: str = ""
    block_titles: dict[str, str] = field(default_factory=dict)
    """By ref."""
    openings: dict[int, str] = field(default_factory=dict)
    """By turn."""


@dataclass(frozen=True)
class Facts:
    session: str
    timeline: Timeline
    map: ContextMap
    """Its titles and openings are blank."""
    operations: list[Operation]
    words: Words | None


def gather(log: LogFile, settings: Settings, *, with_text: bool) -> Facts:
    header, title = log.header, ""
    replay = Replay(header.id)
    timeline = Timeline(replay.state.pressure)
    with log.naming_errors():
        for row in log.rows():
            event = parse_event(row)
            replay.apply(event)
            if isinstance(event, MessageLogged):
                timeline.apply(replay.state.surface.logged[event.seq], event.time)
            elif event.type == "session/title" and isinstance(data := row.get("data"), dict):
                title = str(data.get("title", ""))
    today = survey(Offers.for_next_step(replay.state, settings, HostFacts(is_subagent=header.is_subagent)))
    words = Words(
        title,
        header.cwd or "",
        {block.ref: block.title for zone in today.zones for block in zone.blocks},
        {turn.turn: turn.opening for turn in today.turns},
    )
    return Facts(header.id, timeline, _wordless(today), replay.operations, words if with_text else None)


def _wordless(today: ContextMap) -> ContextMap:
    zones = [
        zone.model_copy(update={"blocks": [block.model_copy(update={"title": ""}) for block in zone.blocks]})
        for zone in today.zones
    ]
    turns = [turn.model_copy(update={"opening": ""}) for turn in today.turns]
    return today.model_copy(update={"zones": zones, "turns": turns})
