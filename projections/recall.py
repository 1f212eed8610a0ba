"""Folds each removal into the recall index, whoever made it."""

from contextlib import suppress

from pydantic import TypeAdapter, ValidationError

from dsh_ebb.domain.log import sources
from dsh_ebb.domain.log.digests import ref_of
from dsh_ebb.domain.log.events import Message, Role
from dsh_ebb.domain.log.nodes import Node, digest_of_span, digest_of_step
from dsh_ebb.domain.recall.index import Passage, RecallIndex, Span, Step
from dsh_ebb.domain.shake import dsh_shake
from dsh_ebb.domain.shake.orders import Region

_REGIONS = TypeAdapter(list[Region])


def index_replacement(index: RecallIndex, node: Node, message: Message) -> None:
    index.removed += node.absorbed
    for old in node.absorbed:
        for part in old.parts:
            index.targets[part.ref] = part
        if old.role is Role.ASSISTANT or old.is_report:
            index.targets[ref_of(digest_of_step(old))] = Step(old)
    if node.role is not Role.TOOL:
        index.targets[ref_of(digest_of_span(node.absorbed))] = Span(node.absorbed)
    if node.source_kind == sources.EXCERPT and message.source.get("regions"):
        _index_regions(index, node, message)


def index_dsh_shake_request(index: RecallIndex, message: Message) -> None:
    # Only the record that first makes a request is needed; each later one repeats all its regions.
    match message.source:
        case {"current": {"operationId": requested}, "lastResult": {"operationId": begun}} if (
            requested == begun
        ):
            return
    with suppress(ValidationError):  # The aggregate reports a record that it cannot read.
        if request := dsh_shake.Control.model_validate(message.source).current:
            index.dsh_shake_regions |= {request.ref(n): region for n, region in enumerate(request.regions)}


def _index_regions(index: RecallIndex, excerpt: Node, message: Message) -> None:
    originals = {old.message_id: old for old in excerpt.absorbed}
    with suppress(ValidationError):  # The whole message still reads, and `verify` reports the ref.
        for region in _REGIONS.validate_python(message.source["regions"]):
            if region.message in originals and (part := region.part_in(originals[region.message])):
                index.targets[ref_of(region.digest)] = Passage(part, region.start, region.end)
