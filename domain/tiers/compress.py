"""Judging a `compress` call, and the batch that carries it out."""

from collections.abc import Iterator
from dataclasses import dataclass

from dsh_ebb.domain.history import as_history, read_hint
from dsh_ebb.domain.log import sources, writes
from dsh_ebb.domain.log.digests import ref_of
from dsh_ebb.domain.log.events import Role
from dsh_ebb.domain.log.nodes import Node, digest_of_step, lasting, total_size, total_tokens
from dsh_ebb.domain.log.prices import content_tokens, size_of
from dsh_ebb.domain.log.rules import keeps_calls_paired
from dsh_ebb.domain.log.writes import Batch, OnThrow
from dsh_ebb.domain.model import Json
from dsh_ebb.domain.shake import planning
from dsh_ebb.domain.shake.cuts import Cut
from dsh_ebb.domain.shake.orders import Mode, Policy
from dsh_ebb.domain.state import SessionState
from dsh_ebb.domain.text import one_line, well_formed
from dsh_ebb.domain.tiers.blocks import block_text
from dsh_ebb.domain.tiers.offers import ALL, Offers, room_for_summary, tier_from
from dsh_ebb.domain.tiers.request import AnchoredSummary, Summary
from dsh_ebb.domain.tools import COMPRESS


@dataclass(frozen=True, slots=True)
class Draft:
    """The block that one key would write."""

    zone: int
    span: tuple[Node, ...]
    title: str
    summary: str
    text: str

    @property
    def size_freed(self) -> int:
        return total_size(lasting(self.span)) - size_of(self.text)

    @property
    def tokens_freed(self) -> int:
        return total_tokens(lasting(self.span)) - content_tokens([writes.text_block(self.text)])


def calls_in_step(state: SessionState) -> list[str]:
    """The tools named by the assistant message whose calls are running."""
    step = state.surface.last_speaker
    return [call.tool for call in step.calls] if step and state.position.in_step else []


def judge(keys: dict[int, Summary], malformed: set[int], offers: Offers) -> tuple[list[Draft], list[str]]:
    """The blocks, deepest first, and every fault at once. Any fault refuses the whole call."""
    faults = list(_faults_of_call(keys.keys() | malformed, offers))
    drafts = []
    for zone, key in keys.items():
        title, summary = one_line(key.title, len(key.title) + 1), well_formed(key.summary)
        anchor = key.anchor(zone) if isinstance(key, AnchoredSummary) else ALL
        found = list(_faults_of_text(tier_from(zone), title, summary, offers))
        if anchor in offers.by_zone[zone].anchors:
            span = offers.span(zone, anchor)
            drafts.append(
                Draft(zone, span, title, summary, block_text(tier_from(zone), span, title, summary))
            )
            found += _faults_of_draft(drafts[-1])
        elif not offers.obstacle:
            found.append(_fault_of_anchor(zone, anchor, offers))
        faults += [f"l{zone}: {fault}" for fault in found]
    return drafts, faults


def transactions(drafts: list[Draft], state: SessionState, operation_id: str) -> Batch:
    batch: Batch = []
    turn, seq = state.position.open_turn, state.position.next_seq
    for done, draft in enumerate(drafts):
        name = f"{writes.ID_PREFIX}{operation_id}-l{draft.zone}"
        abort = (writes.end_compaction(name, turn, error="the host refused an append"),)
        batch += [
            OnThrow((), partial_report(drafts[:done])),
            writes.start_compaction(name, turn),
            OnThrow(abort, partial_report(drafts[:done])),
            *writes.summarise_span(
                name, seq + 4 * done, draft.span, draft.summary, draft.text, state.pressure.route
            ),
            OnThrow(abort, partial_report(drafts[: done + 1])),
            writes.end_compaction(name, turn),
        ]
    return batch


def partial_report(landed: list[Draft]) -> str:
    keys = ", ".join(f"l{draft.zone}" for draft in landed)
    outcome = f"Written, so do not repeat: {keys}." if landed else "Nothing was compressed."
    return f"The log refused a write. {outcome}"


def plan_pruning(drafts: list[Draft], offers: Offers) -> planning.Plan:
    """`pruneFirst`: the prefix cache breaks anyway, so shake the unprotected turns that remain."""
    plan = planning.plan(offers.state.surface, Mode.PLAIN, Policy.of(offers.settings))
    consumed = {node for draft in drafts for node in draft.span}
    cuts = [cut for cut in plan.cuts if cut.span[0].turn <= offers.cutoff or cut.span[0].is_notice]
    return planning.Plan(plan.mode, plan.policy, [cut for cut in cuts if cut.span[0] not in consumed])


def folded_with(call: Node) -> list[Node]:
    """What a fold replaces besides the receipt: the call, and the reminder that it answered."""
    return [call.before, call] if call.before and call.before.is_notice else [call]


def call_note(call: Node, receipt: str) -> list[Json]:
    body = "\n".join(filter(None, [call.words, "The assistant called compress. The receipt:", receipt]))
    return [writes.text_block(as_history(body, read_hint(ref_of(digest_of_step(call)))))]


def usage_after(
    state: SessionState, drafts: list[Draft], pruning: list[Cut], receipt: str, folds: bool
) -> int:
    """What the next request will hold, once the receipt is logged and the call is perhaps folded."""
    used = state.used - sum(draft.tokens_freed for draft in drafts) - sum(cut.freed for cut in pruning)
    call = state.surface.last_speaker
    if not folds or not call:
        return used + content_tokens([writes.text_block(receipt)])
    folded = set(folded_with(call)).difference(*(cut.span for cut in pruning))
    return used - total_tokens(folded) + content_tokens(call_note(call, receipt))


def fold_call(state: SessionState) -> Batch:
    """Replace a lone, successful call and its result, before either is sent, so no summary is held twice."""
    result = state.surface.last
    if not result or result.role is not Role.TOOL or result.tool != COMPRESS or result.is_error:
        return []
    call = result.caller
    if not call or call is not result.before or len(call.calls) > 1 or call.attachments:
        return []
    if state.zones.compressed_turn != call.turn or state.zones.changed_seq < call.seq:
        return []
    span, source = [*folded_with(call), result], {"kind": sources.CALL_NOTE, "v": 1}
    return [*writes.replace_span(span, call_note(call, result.words), source)]


def close_abandoned(state: SessionState) -> Batch:
    """If even the closing append threw, close now: a turn that ends inside a transaction never reopens."""
    opened = state.position.compaction
    if not opened or not opened.id.startswith(writes.ID_PREFIX):
        return []
    if opened.turn != state.position.open_turn:
        return []  # Too late: the host accepts no end outside the turn that it began in.
    return [writes.end_compaction(opened.id, opened.turn, error="the transaction was left open")]


def _faults_of_call(zones: set[int], offers: Offers) -> Iterator[str]:
    if offers.obstacle:
        yield "compress is unavailable now; the map says why."
        return
    if calls_in_step(offers.state).count(COMPRESS) > 1:
        yield "Send one compress call, holding all its keys; this message has several."
    if not offers.state.zones.licensed:
        yield "You have not seen a map since the blocks last changed, so read the map first."
    if not zones:
        yield "Give at least one of l0, l1, l2 and l3."
    for zone in offers.open_zones:
        if zones and zone < max(zones) and zone not in zones:
            yield f"l{zone} is missing: a deeper key needs each shallower one that the map offers."


def _faults_of_text(tier: int, title: str, summary: str, offers: Offers) -> Iterator[str]:
    caps = offers.settings.title.max_tokens, offers.settings.segment.of(tier)
    for name, text, cap in zip(("title", "summary"), (title, summary), caps, strict=True):
        if not text.strip():
            yield f"the {name} is blank."
        elif (size := size_of(text)) > cap:
            yield f"the {name} is about {size} tokens, and the cap is {cap}."


def _faults_of_draft(draft: Draft) -> Iterator[str]:
    if not keeps_calls_paired(draft.span):
        yield "this range holds a tool call without its result, or the reverse."
    if draft.size_freed <= 0:
        room = max(0, room_for_summary(draft.zone, draft.span, draft.title))
        before, after = total_size(lasting(draft.span)), size_of(draft.text)
        yield (
            f"the block would be about {after} tokens and its range is {before}. "
            f"Write less, or take more: this range has room for a summary of {room}."
        )


def _fault_of_anchor(zone: int, anchor: str, offers: Offers) -> str:
    legal = offers.by_zone[zone].anchors
    if not legal:
        return "this zone cannot be compressed now; the map says why."
    hint = "Newer turns are protected" if zone == 0 else "The newest block stays"
    choices = f'"{legal[0]}"' + (f' to "{legal[-1]}"' if len(legal) > 1 else "")
    return f'`to` cannot be "{one_line(anchor, 40)}". Copy one value from the map, {choices}. {hint}.'
