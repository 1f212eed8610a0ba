"""A scripted model's side of `compress`. Like a real model, it knows only the map's text."""

from dsh_ebb.demo.anchors import anchors_in
from dsh_ebb.demo.wire import Call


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
