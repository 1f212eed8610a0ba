"""A scripted model's side of `compress`. Like a real model, it knows only the map's text."""

import re

from dsh_ebb.testbed.wire import Call

_OFFER = re.compile(r"^(l[0-3]): (?:yes|to = (.*))", re.MULTILINE)


def anchors_in(text: str) -> dict[str, list[str]]:
    """The keys that the last map in a text offers, each with its `to` values."""
    offers = text.rpartition("What compress accepts now:")[2]
    return {key: re.findall(r'"(\w+)"', values) for key, values in _OFFER.findall(offers)}


def compress_call(map_text: str, summaries: dict[str, str]) -> Call:
    """Takes the furthest anchor of each key that is both offered and given a summary."""
    return Call(
        "compress",
        {
            key: {"title": f"Summary of {key}", "summary": summaries[key]} | ({"to": to[-1]} if to else {})
            for key, to in anchors_in(map_text).items()
            if key in summaries
        },
    )
