"""What no shake removes."""

from enum import StrEnum

from dsh_ebb.domain.calls import approves_plan
from dsh_ebb.domain.log.nodes import Node
from dsh_ebb.domain.log.surface import Surface
from dsh_ebb.domain.shake.orders import Policy
from dsh_ebb.domain.tools import ASK_USER, TODO_WRITE


class Protection(StrEnum):
    TAIL = "tail"
    TOOL = "protected-tool"
    QUESTION = "question"
    PLAN = "plan"
    TODO = "to-do"


class Protections:
    def __init__(self, surface: Surface, policy: Policy) -> None:
        self._tools = policy.protected_tools
        self._tail: set[Node] = set()
        self._steps: dict[Node, Protection] = {}
        room = policy.protected_tokens
        has_plan = has_todo = False
        for node in reversed(surface):
            if room > 0:
                self._tail.add(node)
                room -= node.tokens
            if node.caller is None:
                continue
            if node.tool == ASK_USER:
                self._steps[node.caller] = Protection.QUESTION
            elif node.tool == TODO_WRITE and not has_todo:
                # A failed write leaves the list before it in force.
                self._steps[node.caller], has_todo = Protection.TODO, not node.is_error
            elif not has_plan and approves_plan(node.original):
                self._steps[node.caller], has_plan = Protection.PLAN, True

    def of(self, node: Node) -> Protection | None:
        if node in self._tail:
            return Protection.TAIL
        if node.call and node.call.tool in self._tools:
            return Protection.TOOL
        return self._steps.get(node.caller or node)
