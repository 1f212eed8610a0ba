"""What the user can do, each with what it would do. Every offer is a form of `/shake`."""

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.conversation.nodes import Node
from dsh_ebb.domain.shake.plans import Mode
from dsh_ebb.domain.shake.restoration import NothingToUndoError
from dsh_ebb.services import restores, shakes
from dsh_ebb.services.session import OpenSession
from dsh_ebb.views.errors import explain
from dsh_ebb.views.language import Language
from dsh_ebb.views.tab.asked import Asked
from dsh_ebb.views.tab.rows import Offer, Row


class Offers(Frozen):
    shake: Offer
    deep_shake: Offer
    undo: Offer


def for_the_session(session: OpenSession, asked: Asked) -> Offers:
    language = asked.language
    return Offers(
        shake=_shake(shakes.plan_of(session, Mode.PLAIN).freed, "", language),
        deep_shake=_shake(shakes.plan_of(session, Mode.DEEP).freed, "deep", language),
        undo=restore(session, None, language),
    )


def restore(session: OpenSession, ref: str | None, language: Language) -> Offer:
    """With no ref, it is an undo."""
    try:
        tokens = restores.preview(session, ref).tokens_added
    except NothingToUndoError:
        return Offer(effect=language.pick("Nothing to undo", "没有可撤销的操作"))
    except RefusedError as error:
        return Offer(effect=explain(error, language))
    effect = language.pick(f"Adds {tokens:,} tokens", f"增加 {tokens:,} token")
    return Offer(effect=effect, input=f"restore {ref}" if ref else "undo")


def added_to(
    row: Row, session: OpenSession, messages: list[Node], target: str | None, pin: str, language: Language
) -> Row:
    """`target` names the messages that the row shows, and `pin` the pin that may hold them."""
    if not target:
        return row
    if pin in session.state.surface.pins:
        return row.model_copy(update={"pin": unpin(pin, language), "is_pinned": True})
    keep = Offer(effect=language.pick("No shake will touch it", "此后不会被收起"), input=f"pin {target}")
    freed = shakes.plan_of(session, messages).freed
    return row.model_copy(update={"pin": keep, "shake": _shake(freed, target, language) if freed else None})


def unpin(target: str, language: Language) -> Offer:
    return Offer(effect=language.pick("A shake may take it again", "此后可以被收起"), input=f"unpin {target}")


def _shake(freed: int, words: str, language: Language) -> Offer:
    if not freed:
        return Offer(effect=language.pick("Nothing to free", "没有可释放的内容"))
    return Offer(effect=language.pick(f"Frees {freed:,} tokens", f"释放 {freed:,} token"), input=words)
