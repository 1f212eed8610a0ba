"""Putting back what a shake removed.

A placeholder becomes the same result again. DSH cannot bring a step back, so an excerpt becomes one message
that quotes the texts under it. That message lists their refs, which is how replay knows what is back.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from dsh_ebb.domain.audit import AuditEntry
from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.conversation.edits import ReplaceSpan, RewriteResult
from dsh_ebb.domain.conversation.markers import as_history
from dsh_ebb.domain.conversation.nodes import Node, Origin, Role
from dsh_ebb.domain.conversation.refs import checksum_of
from dsh_ebb.domain.conversation.stand_ins import earlier_outputs, excerpt_under, holder_of, originals_of
from dsh_ebb.domain.conversation.surface import Surface
from dsh_ebb.domain.conversation.tokens import FRAMING, message_tokens
from dsh_ebb.domain.recall.index import Image, RecallIndex, Text
from dsh_ebb.domain.recall.reading import find, label_of
from dsh_ebb.domain.shake.plans import Cut, Wanted
from dsh_ebb.domain.shake.targets import HISTORY, SummarisedError, is_summarised, messages_behind


class NothingToUndoError(RefusedError):
    pass


@dataclass
class AlreadyInContextError(RefusedError):
    ref: str


class NotTextError(RefusedError):
    pass


@dataclass
class NoRoomError(RefusedError):
    tokens_after: int
    budget: int


def undo(surface: Surface, owners: Mapping[int, AuditEntry]) -> tuple[AuditEntry, list[Wanted]]:
    """The newest shake that still keeps text out of the context, and what would reverse it.

    `owners` gives the operation that each replacement belongs to, by the replacement's seq.
    """
    in_force = [
        (shake, node, texts)
        for node in surface
        if (texts := _texts_kept_out(node)) and (shake := owners.get(excerpt_under(node).seq))
    ]
    if not in_force:
        raise NothingToUndoError
    newest = max((shake for shake, _, _ in in_force), key=lambda shake: shake.seq)
    return newest, [_wanted(node, texts) for shake, node, texts in in_force if shake is newest]


def restore(ref: str, index: RecallIndex) -> list[Wanted]:
    """What would put back the text behind one ref. The rest of an excerpt stays as it is."""
    target = find(ref, index)
    if isinstance(target, Image):
        raise NotTextError
    by_holder: dict[Node, list[str]] = defaultdict(list)
    for message in messages_behind(target):
        if is_summarised(message):
            raise SummarisedError(ref)
        holder, parts = holder_of(message), message.parts
        if isinstance(target, Text) and target.node is message and message.role is Role.ASSISTANT:
            parts = [target.part]
        elif message.call and holder.origin in HISTORY:
            parts = [message.call, *parts]  # A quoted result makes little sense without its call.
        if holder.digest != message.digest:
            by_holder[holder] += (part.ref for part in parts if part.length and part.ref not in holder.quotes)
    if wanted := [_wanted(holder, texts) for holder, texts in by_holder.items() if texts]:
        return wanted
    raise AlreadyInContextError(ref)


def cuts_for(items: Iterable[Wanted], surface: Surface) -> list[Cut]:
    """What is left to do. A finished item no longer matches. What a cut frees is negative."""
    cuts = []
    for item in items:
        node = surface.by_id.get(item.message)
        if node and checksum_of(node.digest) == item.checksum:
            cuts.append(_history(node, item.texts) if node.origin in HISTORY else _result(node, item.texts))
    return list(filter(None, cuts))


def require_room(cuts: Iterable[Cut], used: int, *limits: int | None) -> None:
    tokens_after, budget = used - sum(cut.freed for cut in cuts), min(filter(None, limits), default=None)
    if budget and tokens_after > max(budget, used):
        raise NoRoomError(tokens_after, budget)


def _wanted(node: Node, texts: Iterable[str]) -> Wanted:
    return Wanted(message=node.message_id, checksum=checksum_of(node.digest), texts=tuple(texts))


def _refs_in(nodes: Iterable[Node]) -> list[str]:
    return [part.ref for node in nodes for part in node.parts if part.length]


def _texts_kept_out(node: Node) -> list[str]:
    if node.is_placeholder:
        return _refs_in([next(earlier_outputs(node))])
    if node.origin in HISTORY and node.absorbed:
        return [ref for ref in _refs_in(originals_of([node])) if ref not in node.quotes]
    return []


def _result(result: Node, texts: Collection[str]) -> Cut | None:
    for earlier in earlier_outputs(result):
        if _refs_in([earlier]) == list(texts):
            edit = RewriteResult(result, {part.block: part.text for part in earlier.parts})
            return Cut([result], edit, _text_tokens(result) - _text_tokens(earlier))
    return None


def _text_tokens(node: Node) -> int:
    return sum(part.tokens + FRAMING for part in node.parts)


def _history(holder: Node, texts: Collection[str]) -> Cut:
    """Until all that an excerpt stands for is back, its own text stays, ahead of the quotations."""
    originals, wanted = list(originals_of([holder])), holder.quotes.union(texts)
    everything = _refs_in(originals)
    sections = [section for node in originals for section in _sections(node, wanted)]
    text = as_history("\n".join([f"T{holder.turn}, restored by the user:", *sections]))
    if not wanted.issuperset(everything):
        text = f"{excerpt_under(holder).words}\n{text}"
    quotes = [ref for ref in everything if ref in wanted]
    edit = ReplaceSpan([holder], text, Origin.RESTORED, quotes=quotes)
    return Cut([holder], edit, holder.tokens - message_tokens(text))


def _sections(node: Node, wanted: Collection[str]) -> Iterator[str]:
    quoted = [part for part in node.parts if part.ref in wanted]
    yield from (f"--- {label_of(node, part)}, {part.ref} ---\n{part.text}" for part in quoted)
    if quoted or not node.length:
        yield from (f"--- {image.caption} → {node.ref_of_image(image)} ---" for image in node.images)
