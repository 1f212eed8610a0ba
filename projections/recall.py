"""Gives a ref to all that leaves the surface, whoever removed it."""

from collections import defaultdict

from dsh_ebb.domain.conversation.events import MessagesReplaced
from dsh_ebb.domain.conversation.nodes import RELAYED, Node, Role, digest_of_span, digest_of_step, ref_of_call
from dsh_ebb.domain.conversation.refs import ref_of
from dsh_ebb.domain.conversation.regions import intact
from dsh_ebb.domain.recall.index import Call, Image, RecallIndex, Span, Step, Text


def append(index: RecallIndex, node: Node) -> None:
    if node.call:
        index.results.append(node)


def replace(index: RecallIndex, event: MessagesReplaced) -> None:
    regions = defaultdict(list)
    for region in event.regions:
        regions[region.message].append(region)
    # A restored result has left once before, under the same refs.
    leaving = [old for old in event.node.absorbed if not (old.is_restored and old.role is Role.TOOL)]
    index.removed += leaving
    for old in leaving:
        for part in old.parts:
            index.targets[part.ref] = Text(old, part, 0, part.length)
        index.targets.update((old.ref_of_image(image), Image(old, image)) for image in old.images)
        if old.role is Role.ASSISTANT or old.origin in RELAYED:
            index.targets[ref_of(digest_of_step(old))] = Step(old)
        index.targets.update((ref_of_call(r), Call(r.call, r)) for r in old.results if r.call)
        if old.message_id in regions:
            for region, part in intact(regions[old.message_id], old):
                index.targets[region.ref] = Text(old, part, region.start, region.end)
    if event.node.role is not Role.TOOL:
        index.targets[ref_of(digest_of_span(event.node.absorbed))] = Span(event.node.absorbed)
