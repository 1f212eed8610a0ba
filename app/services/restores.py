"""Previewing and scheduling an undo, or the restoring of one ref. `shakes` runs and cancels them."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import uuid4

from dsh_ebb.domain.audit import AuditEntry
from dsh_ebb.domain.conversation.nodes import total_tokens
from dsh_ebb.domain.conversation.refs import ref_in
from dsh_ebb.domain.conversation.surface import onward
from dsh_ebb.domain.pressure.meter import Gauge
from dsh_ebb.domain.shake import restoration
from dsh_ebb.domain.shake.lifecycle import Cancelled
from dsh_ebb.domain.shake.plans import Reversal, Wanted
from dsh_ebb.services.session import OpenSession


@dataclass(frozen=True)
class RestorePreview:
    mode: Reversal
    shake: AuditEntry | None
    """The one that an undo reverses."""
    items: Sequence[Wanted]
    results: int
    """How many tool results come back exactly as they were."""
    excerpts: int
    """How many excerpts get their text back, as quoted history."""
    gauge: Gauge
    """As the context stands now."""
    tokens_added: int
    cache_rebuilt_tokens: int

    @property
    def tokens_after(self) -> int:
        return self.gauge.used + self.tokens_added

    @property
    def is_nearly_full(self) -> bool:
        return self.gauge.line is not None and self.tokens_after >= self.gauge.line


@dataclass(frozen=True)
class RestoreScheduled:
    preview: RestorePreview
    cancellation: Cancelled
    """To be logged if the record cannot be saved."""


def preview(session: OpenSession, ref: str | None = None) -> RestorePreview:
    """Of restoring a ref or, with none, of an undo. It is refused if the result would not fit."""
    state, gauge = session.state, session.next_step().gauge
    if ref is None:
        shake, items = restoration.undo(state.surface, session.replay.operation_by_replacement)
    else:
        shake, items = None, restoration.restore(ref_in(ref), state.recall)
    cuts = restoration.cuts_for(items, state.surface)
    restoration.require_room(cuts, gauge.used, gauge.budget, gauge.host_threshold)
    replaced, added = [cut.span[0] for cut in cuts], -sum(cut.freed for cut in cuts)
    results = sum(node.call is not None for node in replaced)
    return RestorePreview(
        mode=Reversal.UNDO if ref is None else Reversal.RESTORE,
        shake=shake,
        items=items,
        results=results,
        excerpts=len(cuts) - results,
        gauge=gauge,
        tokens_added=added,
        cache_rebuilt_tokens=total_tokens(onward(min(replaced, key=lambda node: node.place))) + added,
    )


def schedule(session: OpenSession, ref: str | None = None, *, is_idle: bool) -> RestoreScheduled:
    session.require_writable()
    session.require_idle(is_idle)
    shakes = session.replay.shakes
    shakes.require_none_pending()
    plan = preview(session, ref)
    record = shakes.schedule_restore(str(uuid4()), plan.mode, plan.items, plan.tokens_added)
    session.commit([record])
    return RestoreScheduled(plan, shakes.after(record).cancel("unsaved"))
