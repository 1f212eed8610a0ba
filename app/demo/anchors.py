"""How the scripted model reads a context map. Like a real model, it knows only the map's text."""

import re

_OFFER = re.compile(r"^(l[0-3]): (?:yes|to = (.*))", re.MULTILINE)


def anchors_in(text: str) -> dict[str, list[str]]:
    """The keys that the last map in a text offers, each with its `to` values."""
    offers = text.rpartition("What compress accepts now:")[2]
    return {key: re.findall(r'"(\w+)"', values) for key, values in _OFFER.findall(offers)}
