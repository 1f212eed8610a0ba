"""Removed conversations for the tests of recall, which need no host."""

import json

from tests.proof.shim import Shim
from tests.support.script import Script, Use

WORKSPACE = "/home/ann/shop"


class Removed:
    """A conversation that DSH has summarised whole, so all of it is there to recall."""

    def __init__(self, script, config=None, *, workspace=WORKSPACE, **facts):
        messages = [row for row in script.rows if "surfaceOp" in row and row["type"] != "system/message"]
        script.checkpoint([row["seq"] for row in messages], ["Earlier work."])
        self.script, self._shim = script, Shim(config or {}, facts, {"cwd": workspace})

    def call(self, tool, **arguments):
        reply = self._shim.tool(self.script, tool, arguments)
        assert not reply.get("error"), reply["text"]
        return json.loads(reply["text"]) | {"shown": reply["rendering"]}

    def refusal(self, tool, **arguments):
        reply = self._shim.tool(self.script, tool, arguments)
        assert reply.get("error")
        return reply["text"]

    def search(self, query, **arguments):
        return self.call("context_search", query=query, **arguments)

    def hits(self, query, **arguments):
        return self.search(query, **arguments)["hits"]

    def turns(self, query, **arguments):
        return [hit["turn"] for hit in self.hits(query, **arguments)]

    def read(self, query, **arguments):
        """A page of the text in which the query is found first."""
        return self.call("shake_read", ref=self.hits(query)[0]["ref"], **arguments)


def one_per_turn(*uses):
    script = Script()
    for use in uses:
        script.turn("Go on.", Use(use) if isinstance(use, str) else use)
    return script


def removed(*uses, config=None, **options):
    return Removed(one_per_turn(*uses), config, **options)


def bash(command, output="ok", **arguments):
    return Use(output, "bash", {"command": command, **arguments})


def read(path, output):
    return Use(output, "read", {"file_path": path})


def edit(path, old="a", new="b", **options):
    return Use("Edited.", "edit", {"file_path": path, "old_string": old, "new_string": new}, **options)


def lines(count):
    return "".join(f"row {number}\n" for number in range(1, count + 1))
