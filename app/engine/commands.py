"""`/shake`, `/context-status` and the correction of a summary. None of them calls the model."""

import time

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.base.records import Record
from dsh_ebb.domain.shake.lifecycle import NonePendingError
from dsh_ebb.domain.shake.plans import Mode
from dsh_ebb.domain.shake.targets import is_target, target_in
from dsh_ebb.domain.tiers.correction import Correction
from dsh_ebb.engine.protocol import Command, Correct, Reply
from dsh_ebb.infra.dsh.to_rows import record_row
from dsh_ebb.services import pins, restores, shakes, tiers
from dsh_ebb.services.overview import overview
from dsh_ebb.services.session import OpenSession
from dsh_ebb.views import pins as pin_views
from dsh_ebb.views import restores as restore_views
from dsh_ebb.views import shakes as views
from dsh_ebb.views.language import Language
from dsh_ebb.views.overview import overview_text
from dsh_ebb.views.preview import nothing_to_shake, nothing_to_take_from, preview_text
from dsh_ebb.views.usage import usage


def run_command(session: OpenSession, command: Command) -> Reply:
    language = command.language
    match command.name, *sorted(command.input.lower().split()):
        case ("context-status",):
            return _report(session, overview_text(overview(session), language), language)
        case ("shake",):
            return _schedule(session, Mode.PLAIN, command)
        case ("shake", "deep"):
            return _schedule(session, Mode.DEEP, command)
        case ("shake", "preview"):
            return _preview(session, Mode.PLAIN, language)
        case ("shake", "deep", "preview"):
            return _preview(session, Mode.DEEP, language)
        case ("shake", "cancel"):
            return _cancel(session, command)
        case ("shake", "status" | "retry"):  # By now the shim has done any retrying of the setup.
            return _status(session, language)
    return _overrule(session, command) or Reply(error=True, text=usage(command.name, command.input, language))


def correct_summary(session: OpenSession, request: Correct) -> Reply:
    tiers.correct(session, Correction(request.ref, request.title, request.text), is_idle=request.idle)
    return Reply()


def _overrule(session: OpenSession, command: Command) -> Reply | None:
    """The forms that name a turn or a ref, and undo. A ref keeps its case, which matters in an older one."""
    language, typed = command.language, command.input.split()
    words = [word for word in typed if word.lower() != "preview"]
    if command.name != "shake" or not words:
        return None
    argument, is_preview = " ".join(words[1:]), len(words) < len(typed)
    match words[0].lower(), bool(argument), is_preview:
        case ("undo", False, True) | ("restore", True, True):
            session.require_writable()
            return Reply(
                text=restore_views.preview_text(restores.preview(session, argument or None), language)
            )
        case ("undo", False, False) | ("restore", True, False):
            scheduled = restores.schedule(session, argument or None, is_idle=command.idle)
            text = restore_views.scheduled(scheduled.preview, language)
            return Reply(text=text, on_unsaved=_rows(scheduled.cancellation))
        case ("pin", True, True):
            return Reply(text=pin_views.preview_text(pins.preview(session, argument), language))
        case ("pin", True, False):
            change = pins.pin(session, argument, is_idle=command.idle)
            return Reply(text=pin_views.pinned(change.item, language), on_unsaved=_rows(change.reversal))
        case ("unpin", True, False):
            change = pins.unpin(session, argument, is_idle=command.idle)
            return Reply(text=pin_views.unpinned(change.item, language), on_unsaved=_rows(change.reversal))
        # A bare number could as well be meant as a count of tokens or of turns.
        case (word, False, _) if is_target(word) and not word.isdigit():
            return _shake_one(session, target_in(words[0]), command, is_preview=is_preview)
    return None


def _rows(record: Record) -> list[Json]:
    return [record_row(record.name, record.to_json())]


def _schedule(session: OpenSession, mode: Mode, command: Command) -> Reply:
    language = command.language
    if not (scheduled := shakes.schedule(session, mode, is_idle=command.idle)):
        preview = shakes.preview(session, mode)
        return Reply(text=nothing_to_shake(preview, language) + _hint(session, mode, 0, language))
    return Reply(text=views.scheduled(scheduled, language), on_unsaved=_rows(scheduled.cancellation))


def _shake_one(session: OpenSession, target: str, command: Command, *, is_preview: bool) -> Reply:
    if error := shakes.why_not(session):
        raise error
    language, chosen = command.language, shakes.chosen(session, target)
    if is_preview and (preview := shakes.preview(session, chosen)).messages:
        return Reply(text=preview_text(preview, language, target))
    if not is_preview and (scheduled := shakes.schedule(session, chosen, is_idle=command.idle)):
        return Reply(text=views.scheduled(scheduled, language), on_unsaved=_rows(scheduled.cancellation))
    return Reply(text=nothing_to_take_from(target, language))


def _preview(session: OpenSession, mode: Mode, language: Language) -> Reply:
    if error := shakes.why_not(session):
        raise error
    preview = shakes.preview(session, mode)
    return Reply(text=preview_text(preview, language) + _hint(session, mode, preview.tokens_freed, language))


def _hint(session: OpenSession, mode: Mode, freed: int, language: Language) -> str:
    return (
        "" if mode is Mode.DEEP else views.hint_at_deep(shakes.preview(session, Mode.DEEP), freed, language)
    )


def _cancel(session: OpenSession, command: Command) -> Reply:
    try:
        mode = shakes.cancel(session, is_idle=command.idle)
    except NonePendingError:
        return _status(session, command.language)
    return Reply(text=views.cancelled(mode, command.language))


def _status(session: OpenSession, language: Language) -> Reply:
    text = views.status(shakes.status(session), int(time.time() * 1000), language)
    return _report(session, "\n".join([text, *pin_views.listed(pins.pinned(session), language)]), language)


def _report(session: OpenSession, text: str, language: Language) -> Reply:
    notes = session.config.with_tools(session.state.meter.tool_names).notes
    return Reply(
        text=views.with_warnings(text, shakes.why_not(session), session.replay.store.skipped, notes, language)
    )
