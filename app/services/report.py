"""All that a report shows, from one replay. Conversation text is let in or kept out here, and only here."""

from dataclasses import dataclass, field

from dsh_ebb.domain.audit import AuditEntry
from dsh_ebb.domain.pressure.context_map import ContextMap, context_map
from dsh_ebb.domain.pressure.host import HostFacts
from dsh_ebb.domain.settings import Settings
from dsh_ebb.domain.settings.config import Config
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.dsh.titles import title_in
from dsh_ebb.infra.replay import Replay
from dsh_ebb.projections.timeline import Timeline
from dsh_ebb.services.effects import Effect, effects
from dsh_ebb.services.session import OpenSession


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
    effects: list[Effect]
    words: Words | None

    @property
    def operations(self) -> list[AuditEntry]:
        return [effect.entry for effect in self.effects]


def gather(log: LogFile, settings: Settings, *, with_text: bool) -> Facts:
    header, title = log.header, ""
    replay = Replay(header=header, damage=log.damage)
    with log.naming_errors():
        for row in log.rows():
            replay.feed([row])
            if (new_title := title_in(row)) is not None:
                title = new_title
    today = context_map(
        OpenSession(replay, Config(settings), HostFacts(is_subagent=header.is_subagent)).next_step()
    )
    words = Words(
        title,
        header.cwd or "",
        {block.ref: block.title for zone in today.zones for block in zone.blocks},
        {turn.turn: turn.opening for turn in today.turns},
    )
    return Facts(header.id, replay.timeline, _wordless(today), effects(replay), words if with_text else None)


def _wordless(today: ContextMap) -> ContextMap:
    zones = [
        zone.model_copy(update={"blocks": [block.model_copy(update={"title": ""}) for block in zone.blocks]})
        for zone in today.zones
    ]
    turns = [turn.model_copy(update={"opening": ""}) for turn in today.turns]
    return today.model_copy(update={"zones": zones, "turns": turns})
