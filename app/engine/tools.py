"""The four tools that the model can call."""

from contextlib import suppress
from typing import TypeVar
from uuid import uuid4

from pydantic import ValidationError

from dsh_ebb.domain.errors import RefusedError
from dsh_ebb.domain.model import Json, describe_faults
from dsh_ebb.domain.recall import reading
from dsh_ebb.domain.recall.search import DEFAULT_HITS, MAX_HITS, search
from dsh_ebb.domain.shake.orders import Trigger
from dsh_ebb.domain.text import stringify
from dsh_ebb.domain.tiers import compress
from dsh_ebb.domain.tiers.offers import Offers
from dsh_ebb.domain.tiers.request import ZONES_BY_KEY, CompressRequest, Summary, keys_in_use
from dsh_ebb.domain.tiers.survey import ContextMap, survey
from dsh_ebb.domain.tools import COMPRESS, CONTEXT_MAP, CONTEXT_SEARCH, SHAKE_READ
from dsh_ebb.engine import tool_specs
from dsh_ebb.engine.context import Context
from dsh_ebb.engine.protocol import Reply, ToolCall
from dsh_ebb.engine.tool_specs import ContextSearch, ShakeRead, Tool
from dsh_ebb.views import notices
from dsh_ebb.views.context_map import map_for_model

Arguments = TypeVar("Arguments", bound=Tool)


def run_tool(context: Context, call: ToolCall) -> Reply:
    tools = {SHAKE_READ: _shake_read, CONTEXT_SEARCH: _search, CONTEXT_MAP: _map, COMPRESS: _compress}
    if call.name not in tools:
        raise RefusedError(f"dsh-ebb has no tool named {call.name!r:.80}.")
    return tools[call.name](context, call.arguments)


def _shake_read(context: Context, raw: object) -> Reply:
    arguments, settings, state = _parse(ShakeRead, raw), context.settings, context.state
    limit = min(arguments.limit or settings.read_default_limit, settings.read_max_limit)
    text = reading.read(arguments.ref, state.recall, state.surface)
    page = reading.page_of(text, arguments.offset, limit).to_json()
    if unpruned := reading.unpruned_refs(arguments.ref, state.recall, state.surface):
        page["beforePruning"] = unpruned
    return _json_reply(page, arguments)


def _search(context: Context, raw: object) -> Reply:
    arguments = _parse(ContextSearch, raw)
    limit = min(arguments.limit or DEFAULT_HITS, MAX_HITS)
    return _json_reply(
        search(context.state.recall, arguments.query, limit, arguments.skip).to_json(), arguments
    )


def _map(context: Context, raw: object) -> Reply:
    context.require_writable()
    note = _note_on(_parse(tool_specs.ContextMap, raw))
    return Reply(text="\n\n".join(filter(None, [note, map_for_model(_fresh_map(context))])))


def _compress(context: Context, raw: object) -> Reply:
    context.require_writable()
    state, settings = context.state, context.settings
    offers = Offers(state, settings, context.facts, state.position.last_turn, state.position.last_step)
    keys, malformed, faults = _parse_keys(raw)
    drafts, more_faults = compress.judge(keys, malformed, offers)
    if faults or more_faults:
        earlier = state.zones.refusals.get(offers.turn, 0)
        raise RefusedError(notices.refusal(faults + more_faults, _fresh_map(context), earlier))

    batch, cuts = compress.transactions(drafts, state, str(uuid4())), []
    if settings.prune_first and not context.replay.shakes.pending:
        pruning = compress.plan_pruning(drafts, offers)
        if cuts := pruning.cuts:
            batch += pruning.at_once(str(uuid4()), Trigger.COMPRESS, compress.partial_report(drafts))
    alone = compress.calls_in_step(state) == [COMPRESS]
    unfoldable = settings.fold_call_record and not alone and state.position.in_step
    receipt = notices.receipt(drafts, sum(cut.freed for cut in cuts), state.latches.woken, unfoldable)
    used = compress.usage_after(state, drafts, cuts, receipt, folds=settings.fold_call_record and alone)
    return Reply(text=notices.with_usage(receipt, used), writes=context.commit(batch))


def _json_reply(value: Json, arguments: Tool) -> Reply:
    note = _note_on(arguments)
    return Reply(text=stringify(value | {"note": note} if note else value))


def _note_on(arguments: Tool) -> str | None:
    unknown = list(arguments.model_extra or ())
    return notices.unknown_arguments(unknown, list(type(arguments).model_fields)) if unknown else None


def _parse_keys(raw: object) -> tuple[dict[int, Summary], set[int], list[str]]:
    """The well-formed keys are judged even if others are not, so one refusal lists every fault."""
    try:
        return CompressRequest.model_validate(raw).by_zone, set(), []
    except ValidationError as error:
        faults = describe_faults(error)
    in_use = keys_in_use(raw)
    given = {key: in_use[key] for key in ZONES_BY_KEY if isinstance(in_use, dict) and key in in_use}
    keys: dict[int, Summary] = {}
    for key, value in given.items():
        with suppress(ValidationError):
            keys |= CompressRequest.model_validate({key: value}).by_zone
    return keys, {ZONES_BY_KEY[key] for key in given} - keys.keys(), faults


def _fresh_map(context: Context) -> ContextMap:
    return survey(Offers.for_next_step(context.state, context.settings, context.facts))


def _parse(tool: type[Arguments], raw: object) -> Arguments:
    try:
        return tool.model_validate(raw)
    except ValidationError as error:
        raise RefusedError(f"Invalid arguments. {'; '.join(describe_faults(error))}.") from None
