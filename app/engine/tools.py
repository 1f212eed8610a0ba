"""The four tools that the model can call."""

from pydantic import ValidationError

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.base.text import stringify, well_formed
from dsh_ebb.domain.conversation.calls import COMPRESS
from dsh_ebb.domain.pressure.context_map import ContextMap, context_map
from dsh_ebb.domain.recall.filters import Filters
from dsh_ebb.domain.recall.search import MAX_HITS, Query
from dsh_ebb.engine.arguments import TOOLS, ContextSearch, ShakeRead, read_compress
from dsh_ebb.engine.protocol import Reply, ToolCall
from dsh_ebb.infra.dsh.messages import shown_again
from dsh_ebb.infra.validation import describe_faults
from dsh_ebb.services import recall, tiers
from dsh_ebb.services.session import OpenSession
from dsh_ebb.views import notices
from dsh_ebb.views import recall as recall_views
from dsh_ebb.views.context_map import LISTED_BLOCKS, map_for_model
from dsh_ebb.views.errors import bad_request


def run_tool(session: OpenSession, call: ToolCall) -> Reply:
    if call.name == COMPRESS:
        return _compress(session, call.arguments)
    if call.name not in TOOLS:
        return Reply(error=True, text=bad_request(f"name: {call.name!r:.80} is none of our tools"))
    try:
        arguments = TOOLS[call.name].model_validate(call.arguments)
    except ValidationError as error:
        return Reply(error=True, text=notices.invalid_arguments(describe_faults(error)))
    note = notices.unknown_arguments(list(arguments.model_extra or ()), list(type(arguments).model_fields))
    match arguments:
        case ShakeRead():
            return _read(session, arguments, note)
        case ContextSearch():
            return _search(session, arguments, note)
    session.require_writable()
    return Reply(text="\n\n".join(filter(None, [note, map_for_model(_fresh_map(session))])))


def _compress(session: OpenSession, arguments: object) -> Reply:
    summaries, unreadable, error = read_compress(arguments)
    outcome = tiers.compress(session, summaries, unreadable if error else None)
    if isinstance(outcome, tiers.Compression):
        return Reply(text=notices.receipt(outcome))
    malformed = describe_faults(error) if error else []
    return Reply(error=True, text=notices.refusal(outcome, malformed, _fresh_map(session)))


def _read(session: OpenSession, asked: ShakeRead, note: str | None) -> Reply:
    page = recall.page(session, asked.ref, asked.offset, asked.lines, asked.limit)
    reply = _rendered(page.to_json(), recall_views.page_text(page), note)
    return reply.model_copy(update={"image": page.image and shown_again(page.image)})


def _search(session: OpenSession, asked: ContextSearch, note: str | None) -> Reply:
    filters = Filters(asked.source, asked.turns, asked.ref)
    query = Query(asked.query, asked.regex, filters, min(asked.limit, MAX_HITS), asked.skip)
    is_wide = asked.scope == "workspace"
    found = recall.search_workspace(session, query) if is_wide else recall.search(session, query)
    found = recall_views.with_hint(found, query, across_sessions=is_wide)
    return _rendered(
        found.to_json(), recall_views.hits_text(found) + recall_views.more_hits(found, query), note
    )


def _rendered(value: Json, rendering: str, note: str | None) -> Reply:
    if note:
        value, rendering = value | {"note": note}, f"{note}\n{rendering}"
    return Reply(text=stringify(value), rendering=well_formed(rendering))


def _fresh_map(session: OpenSession) -> ContextMap:
    return context_map(session.next_step(), LISTED_BLOCKS)
