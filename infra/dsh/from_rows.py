"""From DSH's rows to our events."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from dsh_ebb.domain.audit import Actor
from dsh_ebb.domain.base.errors import UnreadableLogError
from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.conversation import events
from dsh_ebb.domain.conversation.calls import tool_use
from dsh_ebb.domain.conversation.events import Ending, Event, MessageAppended, MessagesReplaced
from dsh_ebb.domain.conversation.nodes import Node, Origin, Role
from dsh_ebb.domain.conversation.subjects import Subject
from dsh_ebb.infra.dsh import messages, rows
from dsh_ebb.infra.dsh.citations import Citations
from dsh_ebb.infra.dsh.damage import Damage
from dsh_ebb.infra.dsh.originals import ebbing_context
from dsh_ebb.infra.dsh.originals.bookkeeping import Bookkeeping
from dsh_ebb.infra.dsh.rows import Envelope, Header, MessageRow, Row
from dsh_ebb.infra.validation import describe_faults

_REMOVAL_TYPES = "compaction/", "session/end-seed", rows.RECORD_PREFIX
_ENDINGS = {
    "completed": Ending.COMPLETED,
    "interrupted": Ending.CRASHED,
    "blocked": Ending.REFUSED,
    "error": Ending.REFUSED,
}


@dataclass
class MalformedEventError(UnreadableLogError):
    seq: object
    type: str
    fault: str


@dataclass(slots=True)
class RecordLogged(Event):
    """One of our records, for the store to read."""

    name: str
    fields: object


class RowReader:
    """Reads the rows of one session, in order. Given `damage`, a malformed row is noted there and lost."""

    def __init__(self, header: Header, damage: Damage | None = None) -> None:
        self._damage = damage
        self._takes_orders_from_agents = header.origin is not None
        self._has_prompt = False
        self._notice_ids: set[str] = set()
        self._citations = Citations()

    def skim(self, row: Json) -> Event | None:
        """Read a row only if it bears on what was removed, and by whom."""
        if _bears_on_removals(row):
            return self.read(row)
        self._citations.note(row)
        return None

    def read(self, row: Any) -> Event:
        kind = str(row.get("type")) if isinstance(row, dict) else ""
        validate, translate = _translator(kind if kind in _TYPES else "")
        try:
            checked = validate(row)
        except ValidationError as error:
            seq = row.get("seq") if isinstance(row, dict) else None
            fault = MalformedEventError(seq, kind, describe_faults(error)[0])
            if self._damage is None:
                raise fault from None
            self._damage.note(fault)
            self._damage.lost.add(row["seq"])
            return Event(row["seq"], 0)
        seq, time = checked["seq"], checked.get("time", 0)
        if translate:
            return translate(seq, time, checked["data"])
        self._citations.note(row)
        if kind in rows.MESSAGE_TYPES:
            return self._message(seq, time, checked)
        if kind.startswith(rows.RECORD_PREFIX):
            if isinstance(fields := row.get("data"), dict):
                self._notice_ids.add(str(fields.get("id")))  # Release 0.1.0 marked its notices only here.
            return RecordLogged(seq, time, kind.removeprefix(rows.RECORD_PREFIX), fields)
        return Event(seq, time)

    def _message(self, seq: int, time: int, row: MessageRow[Any]) -> Event:
        data, operation = row["data"], row["surfaceOp"]
        message: rows.Message = data if row["type"] == "user/message" else data["message"]
        node = messages.node_of(seq, message)
        if node.role is Role.USER:
            node.origin = self._origin(node, message["source"])
        event: MessageAppended | MessagesReplaced
        if isinstance(operation, str):
            event = MessageAppended(seq, time, node, _usage(data.get("usage")))
        else:
            cited = self._citations.of(seq, row.get("sourceEventSeqs", []))
            event = MessagesReplaced(seq, time, node, operation["startSeq"], operation["endSeq"], cited)
            messages.describe_replacement(event, message["source"])
        return (
            Bookkeeping(seq, time, event, message["source"]) if node.origin is Origin.BOOKKEEPING else event
        )

    def _origin(self, node: Node, source: Json) -> Origin:
        if node.message_id.startswith(rows.NOTICE_ID_PREFIX) or node.message_id in self._notice_ids:
            return Origin.NOTICE
        # What another agent says is a task to a session that it started, and a report to any other.
        is_from_agent = node.label == messages.AGENT_MESSAGE
        self._takes_orders_from_agents |= is_from_agent and not self._has_prompt
        origin = (
            Origin.PROMPT if is_from_agent and self._takes_orders_from_agents else messages.origin_of(source)
        )
        self._has_prompt |= origin is Origin.PROMPT
        return origin


def turn_named_in(row: Json) -> int:
    """Steps and their messages say which turn they belong to. For any other row this is 0."""
    match row:
        case {"data": {"turn": int(turn), "step": int()}}:
            return turn
    return 0


def _bears_on_removals(row: Json) -> bool:
    kind, data = str(row.get("type")), row.get("data")
    if kind.startswith(_REMOVAL_TYPES) or row.get("surfaceOp", "append") != "append":
        return True
    source = data.get("source") if kind == "user/message" and isinstance(data, dict) else None
    return source is not None and messages.origin_of(source) is Origin.BOOKKEEPING


def _usage(usage: rows.Usage | None) -> events.Usage | None:
    if not usage:
        return None
    missed = usage.get("inputTokens", 0) + usage.get("cacheWriteTokens", 0)
    return events.Usage(missed, usage.get("cacheReadTokens", 0), usage.get("outputTokens", 0))


def _turn_started(seq: int, time: int, data: rows.TurnStart) -> Event:
    return events.TurnStarted(seq, time, data["turn"])


def _turn_ended(seq: int, time: int, data: rows.TurnEnd) -> Event:
    return events.TurnEnded(seq, time, _ENDINGS.get(data.get("reason", {}).get("kind", ""), Ending.OTHER))


def _step_started(seq: int, time: int, data: rows.StepStart) -> Event:
    return events.StepStarted(seq, time, data["step"])


def _step_ended(seq: int, time: int, _: object) -> Event:
    return events.StepEnded(seq, time)


def _nested_call(seq: int, time: int, data: rows.NestedCall) -> Event:
    arguments, failed = data.get("arguments"), data.get("isError", False)
    output = next((str(block["text"]) for block in data.get("content", ()) if "text" in block), "")
    arguments = arguments if isinstance(arguments, dict) else {}
    use = tool_use(data["name"], arguments, output, failed=failed)
    use = use if failed else replace(use, subject=Subject.of(use.tool, arguments))
    return events.NestedCallEnded(seq, time, data.get("rootCallId", ""), use, failed)


def _request_header(seq: int, time: int, data: rows.RequestHeader) -> Event:
    header = data.get("header", {})
    config, tools = header.get("config", {}), header.get("tools", [])
    route = config.get("provider", ""), config.get("model", "")
    tokens, names = messages.json_tokens(tools) if tools else 0, frozenset(str(t.get("name")) for t in tools)
    return events.RequestConfigured(seq, time, route, config.get("maxTokens"), tokens, names)


def _model_selected(seq: int, time: int, data: rows.Selection) -> Event:
    return events.ModelSelected(seq, time, (data.get("provider", ""), data.get("model", "")))


def _request_context(seq: int, time: int, data: rows.RequestContext) -> Event:
    return events.WindowAnnounced(seq, time, data.get("contextWindow"))


def _summary_started(seq: int, time: int, data: rows.Transaction) -> Event:
    summary_id, actor = data["compactionId"], Actor.HOST
    if summary_id.startswith(rows.CORRECTION_ID_PREFIX):
        actor = Actor.USER
    elif summary_id.startswith(rows.ID_PREFIX):
        actor = Actor.MODEL
    elif summary_id.startswith(ebbing_context.ID_PREFIX):
        actor = Actor.EBBING_CONTEXT
    return events.SummaryStarted(
        seq, time, summary_id, data["turn"], actor, bool(data.get("sourceCommandId"))
    )


def _summary_ended(seq: int, time: int, data: rows.Transaction) -> Event:
    # To DSH, even a null error is a failure.
    return events.SummaryEnded(seq, time, data["compactionId"], data["turn"], failed="error" in data)


def _pruned(seq: int, time: int, data: rows.Shadowed, is_summary: bool = False) -> Event:
    ends, seqs, tokens = data["shadowedRange"], data["shadowedSeqs"], data["shadowedTokenCount"]
    summary_id, summary = data.get("compactionId"), messages.words_in(data.get("summary"))
    return events.SpanCounted(
        seq, time, ends["start"], ends["end"], seqs, tokens, is_summary, summary_id, summary
    )


def _summarised(seq: int, time: int, data: rows.Shadowed) -> Event:
    return _pruned(seq, time, data, is_summary=True)


def _reopened(seq: int, time: int, data: rows.SeedEnd) -> Event:
    return events.Reopened(seq, time, data.get("inherited", False))


def _inbox_changed(seq: int, time: int, data: rows.Splice) -> Event:
    inserted = [
        events.Queued(
            str(m.get("id")), messages.origin_of(m.get("source")) is Origin.PROMPT, m.get("content"), m
        )
        for m in data["inserted"]
    ]
    removed, is_claim = data.get("removedCount", 0), data.get("outcome") is None
    return events.InboxChanged(seq, time, data["target"], data["start"], removed, inserted, is_claim)


def _images_offloaded(seq: int, time: int, data: rows.Offload) -> Event:
    return events.ImagesOffloaded(seq, time, [(t["seq"], t["imageIndexes"]) for t in data["targets"]])


_Translate = Callable[[int, int, Any], Event]
_TYPES: dict[str, tuple[Any, _Translate | None]] = {
    **dict.fromkeys(rows.MESSAGE_TYPES, (MessageRow[rows.MessageData], None)),
    "user/message": (MessageRow[rows.Message], None),
    "tool/ptc-dispatch": (Row[rows.NestedCall], _nested_call),
    "turn/start": (Row[rows.TurnStart], _turn_started),
    "turn/end": (Row[rows.TurnEnd], _turn_ended),
    "step/start": (Row[rows.StepStart], _step_started),
    "step/end": (Row[Any], _step_ended),
    "request/header": (Row[rows.RequestHeader], _request_header),
    "model/selection": (Row[rows.Selection], _model_selected),
    "request/context": (Row[rows.RequestContext], _request_context),
    "compaction/start": (Row[rows.Transaction], _summary_started),
    "compaction/prune": (Row[rows.Shadowed], _pruned),
    "compaction/summary": (Row[rows.Shadowed], _summarised),
    "compaction/end": (Row[rows.Transaction], _summary_ended),
    "session/end-seed": (Row[rows.SeedEnd], _reopened),
    "agent/inbox/spliced": (Row[rows.Splice], _inbox_changed),
    "image/offload": (Row[rows.Offload], _images_offloaded),
}
READ_TYPES = tuple(_TYPES)
"""Of any other row, apart from our records, we read only the seq."""


@cache
def _translator(kind: str) -> tuple[Callable[[Any], Any], _Translate | None]:
    """A validator takes a while to build, so each is built when a row first needs it."""
    shape, translate = _TYPES.get(kind, (Envelope, None))
    return TypeAdapter(shape).validator.validate_python, translate
