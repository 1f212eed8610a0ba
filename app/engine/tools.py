"""The four tools that the model can call."""

from contextlib import suppress
from typing import TypeVar
from uuid import uuid4

from pydantic import ValidationError

from dsh_ebb.domain.errors import RefusedError
from dsh_ebb.domain.model import describe_faults
from dsh_ebb.domain.recall import reading
from dsh_ebb.domain.recall.search import search
from dsh_ebb.domain.shake.orders import Trigger
from dsh_ebb.domain.text import stringify
from dsh_ebb.domain.tiers import compress
from dsh_ebb.domain.tiers.offers import Offers
from dsh_ebb.domain.tiers.request import ZONES_BY_KEY, CompressRequest, Summary
from dsh_ebb.domain.tiers.survey import ContextMap, survey
from dsh_ebb.domain.tools import COMPRESS, CONTEXT_MAP, CONTEXT_SEARCH, SHAKE_READ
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
    if arguments.limit > settings.read_max_limit:
        raise RefusedError(f"limit must be from 1 to {settings.read_max_limit}.")
    text = reading.read(arguments.ref, state.recall, state.surface)
    page = reading.page_of(text, arguments.offset, arguments.limit or settings.read_default_limit).to_json()
    if unpruned := reading.unpruned_refs(arguments.ref, state.recall, state.surface):
        page["beforePruning"] = unpruned
    return Reply(text=stringify(page))


def _search(context: Context, raw: object) -> Reply:
    arguments = _parse(ContextSearch, raw)
    found = search(context.state.recall, arguments.query, arguments.limit, arguments.skip)
    return Reply(text=stringify(found.to_json()))


def _map(context: Context, _: object) -> Reply:
    context.require_writable()
    return Reply(text=map_for_model(_fresh_map(context)))


def _compress(context: Context, raw: object) -> Reply:
    context.require_writable()
    state, settings = context.state, context.settings
    offers = Offers(state, settings, context.facts, state.position.last_turn, state.position.last_step)
    keys, malformed, faults = _parse_keys(raw)
    drafts, more_faults = compress.judge(keys, malformed, offers)
    if faults or more_faults:
        return Reply(text=notices.refusal(faults + more_faults, _fresh_map(context)))

    batch, pruned = compress.transactions(drafts, state, str(uuid4())), 0
    if settings.prune_first and not context.replay.shakes.pending:
        pruning = compress.plan_pruning(drafts, offers)
        pruned = pruning.freed
        batch += (
            pruning.at_once(str(uuid4()), Trigger.COMPRESS, compress.partial_report(drafts)) if pruned else []
        )
    unfoldable = settings.fold_call_record and compress.calls_in_step(state) not in ([], [COMPRESS])
    text = notices.receipt(drafts, pruned, state.used, woken=state.latches.woken, unfoldable=unfoldable)
    return Reply(text=text, writes=context.commit(batch))


def _parse_keys(raw: object) -> tuple[dict[int, Summary], set[int], list[str]]:
    """The well-formed keys are judged even if others are not, so one refusal lists every fault."""
    try:
        return CompressRequest.model_validate(raw).by_zone, set(), []
    except ValidationError as error:
        faults = describe_faults(error)
    given = {key: value for key, value in raw.items() if key in ZONES_BY_KEY} if isinstance(raw, dict) else {}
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
