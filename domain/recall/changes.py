"""Which files have been written since a text was logged. The model must not edit from such a copy."""

from collections.abc import Sequence

from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.conversation.calls import subject_of
from dsh_ebb.domain.conversation.nodes import Node, Part
from dsh_ebb.domain.conversation.paths import relative_to, resolve
from dsh_ebb.domain.conversation.subjects import Subject


class Change(Frozen):
    path: str
    turn: int
    """Of the latest write."""


class FileChanges:
    """It reads each call once, when it is first asked after that call."""

    def __init__(self, results: Sequence[Node], workspace: str) -> None:
        self._results, self.workspace = results, workspace
        self._results_seen = 0
        self._last_write: dict[str, Node] = {}

    def since(self, result: Node, call: Part) -> Change | None:
        """The latest write, after this result, to a file that its call named."""
        self._catch_up()
        subjects = [subject_of(call), *_subjects_of_program(call)]
        for file in (file for subject in subjects for file in subject.files_named(self.workspace)):
            if (write := self._last_write.get(file)) and write.seq > result.original.seq:
                return Change(path=relative_to(resolve(".", self.workspace), file), turn=write.turn)
        return None

    def _catch_up(self) -> None:
        for result in self._results[self._results_seen :]:
            self._results_seen += 1
            if not result.call:
                continue
            subjects = _subjects_of_program(result.call)
            for subject in subjects if result.is_error else [subject_of(result.call), *subjects]:
                self._last_write |= dict.fromkeys(subject.files_written(self.workspace), result)


def _subjects_of_program(call: Part) -> list[Subject]:
    return [use.subject for use in call.nested or () if use.subject]
