"""Gives a ref to all that leaves the surface, whoever removed it."""

from collections import defaultdict

from dsh_ebb.domain.conversation.events import MessagesReplaced
from dsh_ebb.domain.conversation.nodes import Origin, Role, digest_of_span, digest_of_step
from dsh_ebb.domain.conversation.refs import ref_of
from dsh_ebb.domain.conversation.regions import intact
from dsh_ebb.domain.recall.index import Passage, RecallIndex, Span, Step


def replace(index: RecallIndex, event: MessagesReplaced) -> None:
    regions = defaultdict(list)
    for region in event.regions:
        regions[region.message].append(region)
    index.removed += event.node.absorbed
    for old in event.node.absorbed:
        for part in old.parts:
            index.targets[part.ref] = part
        if old.role is Role.ASSISTANT or old.origin is Origin.REPORT:
            index.targets[ref_of(digest_of_step(old))] = Step(old)
        if old.message_id in regions:
            for region, part in intact(regions[old.message_id], old):
                index.targets[region.ref] = Passage(part, region.start, region.end)
    if event.node.role is not Role.TOOL:
        index.targets[ref_of(digest_of_span(event.node.absorbed))] = Span(event.node.absorbed)
