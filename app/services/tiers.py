"""Compressing old turns and blocks into summaries, correcting one, and tidying up afterwards."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from uuid import uuid4

from dsh_ebb.domain.audit import Actor
from dsh_ebb.domain.conversation.calls import COMPRESS
from dsh_ebb.domain.conversation.edits import AbandonSummary, Edit, Summarise
from dsh_ebb.domain.conversation.nodes import Node, Origin, total_tokens
from dsh_ebb.domain.conversation.tokens import message_tokens
from dsh_ebb.domain.shake import selection
from dsh_ebb.domain.shake.lifecycle import Trigger
from dsh_ebb.domain.shake.plans import Mode, Plan, Policy
from dsh_ebb.domain.tiers import correction
from dsh_ebb.domain.tiers.compress import Draft, Summary, check, fold_due, fold_of, running_tools
from dsh_ebb.domain.tiers.correction import Correction
from dsh_ebb.domain.tiers.faults import Fault
from dsh_ebb.services.session import BusyError, OpenSession


@dataclass(frozen=True)
class Refusal:
    faults: list[Fault]
    earlier_refusals: int
    """In this turn."""


@dataclass(frozen=True)
class Compression:
    drafts: list[Draft]
    pruning: Plan
    tokens_left: int
    """Before the receipt is logged and the call is folded."""
    folded_call: Node | None
    is_unfoldable: bool
    """It would have been folded, had it been sent on its own."""
    ends_turn: bool
    """A reminder started this turn, so the model has nothing else to do."""

    def tokens_after(self, receipt: str) -> int:
        """What the next request will hold."""
        if not self.folded_call:
            return self.tokens_left + message_tokens(receipt)
        fold = fold_of(self.folded_call, receipt)
        folded = set(fold.span).difference(*(cut.span for cut in self.pruning.cuts))
        return self.tokens_left - total_tokens(folded) + message_tokens(fold.text)


def compress(
    session: OpenSession, summaries: Mapping[int, Summary], unreadable: Collection[int] | None = None
) -> Compression | Refusal:
    """`unreadable` is given if the arguments were malformed. The rest is checked all the same."""
    session.require_writable()
    state, settings, outlook = session.state, session.settings, session.this_step()
    drafts, faults = check(summaries, unreadable or (), outlook.offers, settings)
    if faults or unreadable is not None:
        return Refusal(faults, state.layout.refusals.get(outlook.turn, 0))

    operation_id, pruning = str(uuid4()), _pruning(session, drafts, outlook.offers.cutoff)
    edits: list[Edit] = [
        Summarise(operation_id, draft.source_tier, draft.span, draft.summary, draft.text, state.meter.route)
        for draft in drafts
    ]
    if pruning.cuts:
        edits += session.replay.shakes.run_at_once(str(uuid4()), pruning, Trigger.COMPRESS)
    session.commit(edits)

    tools = running_tools(state.surface) if settings.fold_call_record else []
    return Compression(
        drafts=drafts,
        pruning=pruning,
        tokens_left=state.used - sum(draft.tokens_freed for draft in drafts) - pruning.freed,
        folded_call=state.surface.last_speaker if tools == [COMPRESS] else None,
        is_unfoldable=tools not in ([], [COMPRESS]),
        ends_turn=state.latches.woken,
    )


def correct(session: OpenSession, wanted: Correction, *, is_idle: bool) -> None:
    """It takes effect at once, since DSH lets a summary be replaced between turns."""
    session.require_writable()
    session.require_idle(is_idle)
    state = session.state
    if state.position.summary:
        raise BusyError
    session.commit([correction.correct(str(uuid4()), wanted, state.surface, state.layout, session.settings)])


def tidy_up(session: OpenSession) -> bool:
    """Close a transaction that a refused append left open, or fold a call. Say whether either was due."""
    state = session.state
    opened = state.position.summary
    # DSH accepts the end of a transaction only in the turn in which it began.
    if opened and opened.actor is Actor.MODEL and opened.turn == state.position.open_turn:
        session.commit([AbandonSummary(opened.id, opened.turn)])
    elif session.settings.fold_call_record and (edit := fold_due(state.surface, state.layout)):
        session.commit([edit])
    return bool(session.writes)


def _pruning(session: OpenSession, drafts: list[Draft], cutoff: int) -> Plan:
    """`pruneFirst`: the prefix cache breaks anyway, so shake the unprotected turns that remain."""
    policy = Policy.of(session.settings).model_copy(update={"spares_restored": True})
    if not session.settings.prune_first or session.replay.shakes.pending:
        return Plan(Mode.PLAIN, policy, [])
    summarised = {node for draft in drafts for node in draft.span}
    cuts = selection.plan(session.state.surface, Mode.PLAIN, policy).cuts
    old = [cut for cut in cuts if cut.span[0].turn <= cutoff or cut.span[0].origin is Origin.NOTICE]
    return Plan(Mode.PLAIN, policy, [cut for cut in old if cut.span[0] not in summarised])
