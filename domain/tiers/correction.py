"""The user's correction of a summary. It keeps the block's tier, place and coverage."""

from dataclasses import dataclass

from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.base.text import one_line, well_formed
from dsh_ebb.domain.conversation.edits import Summarise
from dsh_ebb.domain.conversation.nodes import Heading, Node
from dsh_ebb.domain.conversation.stand_ins import summarised_by
from dsh_ebb.domain.conversation.surface import Surface
from dsh_ebb.domain.conversation.tokens import size_of
from dsh_ebb.domain.settings import Settings
from dsh_ebb.domain.tiers.compress import faults_of_length
from dsh_ebb.domain.tiers.faults import BadLength
from dsh_ebb.domain.tiers.layout import Layout
from dsh_ebb.domain.tiers.offers import block_text

_WRITER = ("dsh-ebb", "user")
"""DSH wants a provider and a model named for each summary."""


class NoSuchSummaryError(RefusedError):
    pass


class UnchangedSummaryError(RefusedError):
    pass


@dataclass
class BadCorrectionError(RefusedError):
    fault: BadLength


@dataclass(frozen=True)
class Correction:
    ref: str
    """Of the block's text, so a block that has changed meanwhile is not overwritten."""
    title: str
    text: str


def ref_of_block(block: Node) -> str:
    return block.parts[0].ref if block.parts else ""


def correct(
    edit_id: str, wanted: Correction, surface: Surface, layout: Layout, settings: Settings
) -> Summarise:
    block, old = _block_with(wanted.ref, layout)
    title = one_line(wanted.title, len(wanted.title) + 1)
    text = well_formed(wanted.text).replace("\r\n", "\n").strip()
    if (title, text) == (old.title, old.summary.strip()):
        raise UnchangedSummaryError
    # DSH's own summaries know no caps, so a text may always stay as long as it was.
    longest_title = max(settings.title.max_tokens, size_of(old.title))
    longest_text = max(settings.segment.of(old.tier), size_of(old.summary))
    for fault in (
        *faults_of_length(old.tier, "title", title, longest_title),
        *faults_of_length(old.tier, "summary", text, longest_text),
    ):
        raise BadCorrectionError(fault)
    framed = block_text(old.tier, summarised_by(block), title, text, surface.pins.values())
    return Summarise(edit_id, old.tier - 1, [block], text, framed, _WRITER, is_correction=True)


def _block_with(ref: str, layout: Layout) -> tuple[Node, Heading]:
    for block in (block for tier in layout.tiers.values() for block in tier.blocks):
        if block.heading and ref_of_block(block) == ref:
            return block, block.heading
    raise NoSuchSummaryError
