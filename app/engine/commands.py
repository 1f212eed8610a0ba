"""`/shake` and `/context-status`. None of them calls the model."""

import time
from dataclasses import dataclass
from uuid import uuid4

from dsh_ebb.domain.errors import RefusedError
from dsh_ebb.domain.shake import aggregate, planning
from dsh_ebb.domain.shake.events import Cancelled
from dsh_ebb.domain.shake.orders import Mode, Policy, Trigger
from dsh_ebb.domain.shake.preview import Preview, preview
from dsh_ebb.domain.tiers.offers import Offers
from dsh_ebb.domain.tiers.survey import survey
from dsh_ebb.engine.context import Context
from dsh_ebb.engine.protocol import Command, Reply
from dsh_ebb.views import shakes
from dsh_ebb.views.config_faults import finding_lines
from dsh_ebb.views.context_map import map_text
from dsh_ebb.views.language import Language
from dsh_ebb.views.preview import nothing_to_shake, preview_text

_MUCH_MORE = 1.5
_WORTH_A_HINT = 1000


def run_command(context: Context, command: Command) -> Reply:
    use_cases = _Commands(context, command.language, command.idle)
    match command.name, *sorted(command.input.lower().split()):
        case ("context-status",):
            return use_cases.context_status()
        case ("shake",):
            return use_cases.schedule(Mode.PLAIN)
        case ("shake", "deep"):
            return use_cases.schedule(Mode.DEEP)
        case ("shake", "preview"):
            return use_cases.preview(Mode.PLAIN)
        case ("shake", "deep", "preview"):
            return use_cases.preview(Mode.DEEP)
        case ("shake", "cancel"):
            return use_cases.cancel()
        case ("shake", "status"):
            return use_cases.status()
    usage = "/shake [deep] [preview], /shake cancel, /shake status, /context-status"
    raise RefusedError(command.language.pick(f"Usage: {usage}", f"用法：{usage}"))


@dataclass(frozen=True, slots=True)
class _Commands:
    context: Context
    language: Language
    idle: bool

    def schedule(self, mode: Mode) -> Reply:
        self._require_shakeable()
        self._require_idle()
        try:
            aggregate.require_none_pending(self.context.replay.shakes)
        except aggregate.AlreadyPendingError:
            raise self._refusal(
                "A shake is already pending. Send a message to run it, or /shake cancel to withdraw it.",
                "已有待执行的清理。发送下一条消息即可执行，或用 /shake cancel 撤回。",
            ) from None
        plan = self._plan(mode)
        if not plan.cuts:
            return Reply(text=nothing_to_shake(self._figures(plan), self.language) + self._hint_at_deep(plan))
        record = plan.scheduled(str(uuid4()), Trigger.USER)
        return Reply(
            text=shakes.scheduled(plan, self.context.state.used, self.language) + self._hint_at_deep(plan),
            writes=self.context.commit([record], self._log_refused),
            # A failed save undoes nothing, and a shake that reported an error must not run.
            on_unsaved=[self.context.to_write(Cancelled(id=record.id, cause="unsaved"))],
        )

    def preview(self, mode: Mode) -> Reply:
        self._require_shakeable()
        plan = self._plan(mode)
        return Reply(text=preview_text(self._figures(plan), self.language) + self._hint_at_deep(plan))

    def cancel(self) -> Reply:
        self.context.require_writable(self.language)
        self._require_idle()
        try:
            record = aggregate.cancel(self.context.replay.shakes)
        except aggregate.AlreadyStartedError:
            raise self._refusal(
                "The shake has already started and cannot be cancelled. Your next message finishes it.",
                "清理已经开始，无法取消。下一条消息会将其完成。",
            ) from None
        if not record:
            return self.status()
        text = self.language.pick(
            "The shake is cancelled. Nothing was removed.", "已取消清理，未移除任何内容。"
        )
        return Reply(text=text, writes=self.context.commit([record], self._log_refused))

    def status(self) -> Reply:
        context, order, to_free = self.context, self.context.replay.shakes.order, None
        if order and not self._why_not_shakeable():
            cuts = planning.remaining_cuts(order, context.state.surface, context.settings)
            to_free = sum(cut.freed for cut in cuts)
        now = int(time.time() * 1000)
        return self._report(shakes.status(context.replay.operations, to_free, now, self.language))

    def context_status(self) -> Reply:
        offers = Offers.for_next_step(self.context.state, self.context.settings, self.context.facts)
        return self._report(map_text(survey(offers), self.language))

    def _report(self, text: str) -> Reply:
        skipped = self.context.replay.skipped_records
        warning = shakes.skipped_records(skipped, self.language) if skipped else None
        notes = "\n".join(finding_lines(self.context.config.notes, self.language))
        return Reply(text="\n\n".join(filter(None, [self._why_not_shakeable(), text, warning, notes])))

    def _plan(self, mode: Mode) -> planning.Plan:
        return planning.plan(self.context.state.surface, mode, Policy.of(self.context.settings))

    def _figures(self, plan: planning.Plan) -> Preview:
        return preview(plan, self.context.state, self.context.settings.cache_price_ratio)

    def _hint_at_deep(self, plan: planning.Plan) -> str:
        freed = self._plan(Mode.DEEP).freed if plan.mode is Mode.PLAIN else 0
        if freed < max(plan.freed * _MUCH_MORE, plan.freed + _WORTH_A_HINT):
            return ""
        return "\n\n" + shakes.deep_would_free(freed, self.context.state.used, self.language)

    def _require_shakeable(self) -> None:
        if reason := self._why_not_shakeable():
            raise RefusedError(reason)

    def _why_not_shakeable(self) -> str | None:
        if not self.context.may_remove:
            return self.language.pick(
                "This agent cannot call shake_read, so nothing is removed from it. "
                "Allow that tool, or set requireSessionQuery to false.",
                "该代理无法调用 shake_read，因此不会移除它的内容。"
                "请允许该工具，或将 requireSessionQuery 设为 false。",
            )
        return self.context.why_read_only(self.language)

    def _require_idle(self) -> None:
        if not self.idle or self.context.state.position.in_turn:
            raise self._refusal(
                "The session is busy. Try again when it is idle; nothing was queued.",
                "会话正忙，请等空闲后重试；命令不会排队。",
            )

    def _refusal(self, en: str, zh: str) -> RefusedError:
        return RefusedError(self.language.pick(en, zh))

    @property
    def _log_refused(self) -> str:
        return self.language.pick(
            "The log refused the record, so nothing changed.", "日志拒绝了写入，未做任何改动。"
        )
