"""An event that points to an earlier one must find there what it expects."""

from collections import Counter

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.conversation.nodes import Role
from dsh_ebb.domain.conversation.surface import Surface
from dsh_ebb.infra.dsh.reopening.required import blocks_of
from dsh_ebb.infra.dsh.reopening.shape import Shape
from dsh_ebb.infra.dsh.rows import CHECKPOINT

_ABSENT = object()


class Commands:
    def __init__(self) -> None:
        self._ids: set[str] = set()
        self._seqs: set[int] = set()

    def admit(self, row: Json) -> str | None:
        if row["type"] not in ("command/run", "command/done"):
            return None
        data = row["data"]
        has_run = data["commandId"] in self._ids
        self._seqs.add(row["seq"])
        if row["type"] == "command/run":
            self._ids.add(data["commandId"])
            return "the command has run already" if has_run else None
        if not has_run:
            return "no such command has run"
        cited = data.get("sourceEventSeq")
        if cited is not None and (data.get("kind") != "success" or cited > row["seq"] or cited in self._seqs):
            return "the command cites an event that cannot be its outcome"
        return None


class Titles:
    def __init__(self) -> None:
        self._prompts: set[int] = set()

    def admit(self, row: Json) -> str | None:
        kind, data = row["type"], row["data"]
        if kind == "user/message" and data["source"]["kind"] == "user":
            self._prompts.add(row["seq"])
        elif kind in ("session/title", "session/title-llm-request"):
            seqs = data["messageSeqs"]
            if len(self._prompts.intersection(seqs)) < len(seqs):
                return "the title does not cite distinct earlier prompts"
            if kind == "session/title" and bool(seqs) == (data["source"].get("kind") == "user"):
                return "a title must cite prompts, unless the user gave it"
        return None


class AddedTools:
    """A developer message that adds a tool points to the request that defines it."""

    def __init__(self) -> None:
        self._usable: dict[int, list[str]] = {}

    def admit(self, row: Json) -> str | None:
        data = row["data"]
        if row["type"] == "request/header":
            self._usable[row["seq"]] = _defined_once(data["header"].get("tools"))
        elif row["type"] == "developer/message" and "headerSeq" in data:
            usable = self._usable.get(data["headerSeq"], [])
            added = blocks_of(data["message"]["content"], "tool-addition")
            if not all(block["toolName"] in usable for block in added):
                return "the cited request does not define each added tool once"
        return None


def _defined_once(tools: object) -> list[str]:
    definitions = [tool for tool in tools if isinstance(tool, dict)] if isinstance(tools, list) else []
    counts = Counter(str(tool.get("name")) for tool in definitions)
    return [
        tool["name"]
        for tool in definitions
        if counts[str(tool.get("name"))] == 1 and not _ToolDefinition.fault_in(tool)
    ]


class _ToolDefinition(Shape):
    name: str
    description: str
    parameters: Json


class TransactionCommands:
    """Every part of a compaction names the command that began it, if one did."""

    def __init__(self) -> None:
        self._command: object = _ABSENT

    def admit(self, row: Json) -> str | None:
        data = row["data"]
        match row["type"]:
            case "compaction/start":
                self._command = data.get("sourceCommandId", _ABSENT)
                return None
            case "compaction/summary" | "compaction/end":
                owner = data
            case "user/message" if data["source"]["kind"] == CHECKPOINT and row["surfaceOp"] != "append":
                owner = data["source"]
            case _:
                return None
        same = owner.get("sourceCommandId", _ABSENT) == self._command
        return None if same else "it names another command than its transaction"


def fault_of_offload(row: Json, surface: Surface) -> str | None:
    if row["type"] != "image/offload":
        return None
    targets = row["data"]["targets"]
    if len({target["seq"] for target in targets}) < len(targets):
        return "it names a message twice"
    for target in targets:
        node, indexes = surface.logged.get(target["seq"]), target["imageIndexes"]
        if not node or not node.on_surface or node.role not in (Role.USER, Role.TOOL):
            return "it names no user message or tool result on the surface"
        shown = {n for n, image in enumerate(node.images) if not image.is_offloaded}
        if indexes != sorted(shown.intersection(indexes)):
            return "it does not name, in order, images that are still shown"
    return None
