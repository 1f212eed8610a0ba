"""What no shake removes."""

from enum import StrEnum

from dsh_ebb.domain.calls import uses_of
from dsh_ebb.domain.log.nodes import Node
from dsh_ebb.domain.log.surface import Surface
from dsh_ebb.domain.shake.orders import Policy
from dsh_ebb.domain.tools import ASK_USER, EXIT_PLAN_MODE, TODO_WRITE


class Protection(StrEnum):
    TAIL = "tail"
    TOOL = "protected-tool"
    QUESTION = "question"
    PLAN = "plan"
    TODO = "to-do"


class Protections:
    def __init__(self, surface: Surface, policy: Policy) -> None:
        self._results: set[Node] = set()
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
            for use in reversed(uses_of(node)):
                if use.tool in policy.protected_tools:
                    self._results.add(node)
                if use.tool == ASK_USER:
                    self._steps[node.caller] = Protection.QUESTION
                elif use.tool == TODO_WRITE and not has_todo:
                    # A failed write leaves the list before it in force.
                    self._steps[node.caller], has_todo = Protection.TODO, bool(use.held)
                elif use.tool == EXIT_PLAN_MODE and use.held and not has_plan:
                    self._steps[node.caller], has_plan = Protection.PLAN, True

    def of(self, node: Node) -> Protection | None:
        if node in self._tail:
            return Protection.TAIL
        if node in self._results:
            return Protection.TOOL
        return self._steps.get(node.caller or node)
